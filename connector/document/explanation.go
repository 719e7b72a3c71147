package document

import (
	"malrisk/scoring/classify"
	"malrisk/scoring/cluster"
)

// Explanation is a result with what is worked out only on request. It is not indexed.
type Explanation struct {
	*Sample
	// DecidingCalls speak for the classifier's guess, the strongest first.
	DecidingCalls []classify.Influence `json:"deciding_calls,omitempty"`
	Clusters      map[cluster.By]Place `json:"clusters,omitempty"`
	Neighbors     []Neighbor           `json:"neighbors,omitempty"`
}

// Neighbor is a sample near the explained one.
type Neighbor struct {
	ID       string     `json:"id"`
	By       cluster.By `json:"by"`
	Distance float64    `json:"distance"`
	Family   string     `json:"family,omitempty"`
	MRI      float64    `json:"mri"`
}
