package cluster

import (
	"errors"
	"fmt"
	"slices"

	"malrisk/scoring"
	"malrisk/scoring/ml/kmedoids"
)

// By is what samples are compared by.
type By string

// The two clusterings.
const (
	Behavior By = "behavior"
	Network  By = "network"
)

// Settings steer both clusterings. Start from Defaults.
type Settings struct {
	// Events is how many of a sample's first events are read.
	Events int   `json:"events"`
	Costs  Costs `json:"costs"`
	// K is the number of behaviour clusters. With 0 it is chosen, and samples may be left novel.
	K int `json:"k"`
	// Radius is the behaviour distance from which a sample is too far from a medoid to join it.
	Radius float64 `json:"radius"`
	// Eps and MinPoints are DBSCAN's.
	Eps       float64 `json:"eps"`
	MinPoints int     `json:"min_points" mapstructure:"min_points"`
	// MaxClusters bounds a chosen K, and how many network clusters a model keeps.
	MaxClusters int `json:"max_clusters" mapstructure:"max_clusters"`
}

// Costs price the edits that turn a medoid's events into a sample's. An edit costs its operation's
// factor times the event's weight, which is its kind's factor times its rarity.
type Costs struct {
	Insert float64 `json:"insert"`
	Delete float64 `json:"delete"`
	// Substitute is of no use from twice the greater of Insert and Delete, and below that is slow.
	Substitute float64 `json:"substitute"`
	// Kinds has the factors that are not 1. OtherCalls stands for calls of no kind.
	Kinds map[scoring.Kind]float64 `json:"kinds,omitempty"`
	// Value is the factor for what an event acts on, which is edited apart from the call.
	Value float64 `json:"value"`
	// Rarity is the power of an event's inverse document frequency: with 0 all weigh the same.
	Rarity float64 `json:"rarity"`
}

// OtherCalls is the key in Costs.Kinds for calls of no kind.
const OtherCalls scoring.Kind = "other"

// Set changes the cost that has the given JSON name, or else a kind's factor.
func (c *Costs) Set(name string, factor float64) {
	named := map[string]*float64{
		"insert": &c.Insert, "delete": &c.Delete, "substitute": &c.Substitute, "value": &c.Value, "rarity": &c.Rarity,
	}
	if cost, found := named[name]; found {
		*cost = factor
		return
	}
	if c.Kinds == nil {
		c.Kinds = map[scoring.Kind]float64{}
	}
	c.Kinds[scoring.Kind(name)] = factor
}

// Defaults returns the default settings.
func Defaults() Settings {
	return Settings{
		Events: scoring.MaxEvents, Radius: 0.3, Eps: 0.5, MinPoints: 1, MaxClusters: 1000,
		Costs: Costs{Insert: 1, Delete: 1, Substitute: 2, Value: 0.5, Rarity: 1.5},
	}
}

// Validate names the settings that are out of range.
func (s Settings) Validate() error {
	var problems []error
	check := func(name string, value, low, high float64) {
		if !(value >= low && value <= high) {
			problems = append(problems, fmt.Errorf("%s is %v, but must be from %v to %v", name, value, low, high))
		}
	}
	check("events", float64(s.Events), 1, scoring.MaxEvents)
	check("k", float64(s.K), 0, kmedoids.MaxK)
	check("radius", s.Radius, 0.001, 1)
	check("eps", s.Eps, 0, 0.999)
	check("min_points", float64(s.MinPoints), 1, 100_000)
	check("max_clusters", float64(s.MaxClusters), 1, kmedoids.MaxK)
	check("costs.insert", s.Costs.Insert, 0.01, 100)
	check("costs.delete", s.Costs.Delete, 0.01, 100)
	check("costs.substitute", s.Costs.Substitute, 0.01, 200)
	check("costs.value", s.Costs.Value, 0, 100)
	check("costs.rarity", s.Costs.Rarity, 0, 2)
	for kind, factor := range s.Costs.Kinds {
		check("costs.kinds."+string(kind), factor, 0, 100)
		if !slices.Contains(kinds, kind) {
			problems = append(problems, fmt.Errorf("costs.kinds has %q, which is not one of %v", kind, kinds))
		}
	}
	return errors.Join(problems...)
}

// Validate refuses all but the two clusterings.
func (by By) Validate() error {
	if by != Behavior && by != Network {
		return fmt.Errorf("cannot cluster by %q: use %s or %s", by, Behavior, Network)
	}
	return nil
}
