package host

// Spread says which hosts a sample has touched.
type Spread struct {
	// Saw are the hosts that had the sample or a file that it dropped.
	Saw map[string]bool
	// Contacted are those that reached for one of its addresses or domains.
	Contacted map[string]bool
	Span
}

// Spreads sums sightings up by analysis id.
type Spreads map[string]*Spread

// Add notes that a host met an analysis's file or indicator, first and last at the ends of a span.
func (spreads Spreads) Add(analysis, host string, relation Relation, span Span) {
	spread := spreads[analysis]
	if spread == nil {
		spread = &Spread{Saw: map[string]bool{}, Contacted: map[string]bool{}}
		spreads[analysis] = spread
	}
	if relation == Contacted {
		spread.Contacted[host] = true
	} else {
		spread.Saw[host] = true
	}
	spread.Span = spread.join(span)
}
