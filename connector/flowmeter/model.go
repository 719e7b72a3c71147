package flowmeter

import (
	"malrisk/connector/files"
	"malrisk/scoring/intrusion"
)

// LoadModel reads a saved flow model.
func LoadModel(path string) (*intrusion.Model, error) {
	content, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	model, err := intrusion.Load(content)
	return model, files.Wrap(path, err)
}

// LoadECSModel is LoadModel for the cluster's flows, which have none of a flow meter's measures.
func LoadECSModel(path string) (*intrusion.Model, error) {
	model, err := LoadModel(path)
	if err != nil {
		return nil, err
	}
	return model, files.Wrap(path, model.Reads(&intrusion.Set{}))
}
