package cluster

import (
	"cmp"
	"slices"
	"time"

	"malrisk/scoring"
)

// Summary describes a cluster by its members.
type Summary struct {
	ID     string `json:"id"`
	New    bool   `json:"new"`
	Medoid string `json:"medoid"`
	// Size is the number of Members, which are distinct subjects, sorted.
	Size    int      `json:"size"`
	Members []string `json:"members"`
	// Family is that of more than half of the labelled members, if there is one.
	Family   string  `json:"family,omitempty"`
	Families []Count `json:"families,omitempty"`
	// Indicators are up to 20 of those that several members contacted.
	Indicators []Count   `json:"indicators,omitempty"`
	HighestMRI float64   `json:"highest_mri"`
	Hosts      []string  `json:"hosts,omitempty"`
	FirstSeen  time.Time `json:"first_seen,omitzero"`
}

// Count is how many subjects have something. Lists of counts have the highest first.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Summarize describes the model's clusters that have members among items, the largest first. Each
// item's assignment, from Build or Assign, is at the same place in assignments.
func (m *Model) Summarize(items []Item, assignments []Assignment) (summaries []Summary) {
	members := map[string][]*Item{}
	for i, assignment := range assignments {
		members[assignment.Cluster] = append(members[assignment.Cluster], &items[i])
	}
	for _, c := range m.Clusters {
		if len(members[c.ID]) > 0 {
			summaries = append(summaries, m.summarize(c, members[c.ID]))
		}
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return b.Size - a.Size })
	return summaries
}

func (m *Model) summarize(c Cluster, members []*Item) Summary {
	const maxIndicators = 20
	s := Summary{ID: c.ID, New: c.New, Medoid: c.Medoid, FirstSeen: earlier(c.FirstSeen, firstSeen(members))}
	s.Families, s.Size = familiesOf(members)
	s.Family = majority(s.Families)
	contacted := map[string][]string{}
	for _, item := range members {
		contacted[item.Subject] = append(contacted[item.Subject], m.Linking(item.Indicators)...)
		s.Members, s.Hosts, s.HighestMRI = append(s.Members, item.Subject), append(s.Hosts, item.Hosts...), max(s.HighestMRI, item.MRI)
	}
	s.Members, s.Hosts = scoring.Distinct(s.Members), scoring.Distinct(s.Hosts)
	var indicators []string
	for _, own := range contacted {
		indicators = append(indicators, scoring.Distinct(own)...)
	}
	shared := repeated(indicators)
	for _, t := range shared[:min(len(shared), maxIndicators)] {
		s.Indicators = append(s.Indicators, Count{t.key, t.count})
	}
	return s
}

// familiesOf counts each subject once, and also returns how many there are.
func familiesOf(members []*Item) (families []Count, subjects int) {
	bySubject, counts := map[string]string{}, map[string]int{}
	for _, item := range members {
		bySubject[item.Subject] = max(bySubject[item.Subject], item.Family)
	}
	for _, family := range bySubject {
		counts[family]++
	}
	delete(counts, "")
	for family, count := range counts {
		families = append(families, Count{family, count})
	}
	slices.SortFunc(families, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return families, len(bySubject)
}

func majority(families []Count) string {
	labelled := 0
	for _, family := range families {
		labelled += family.Count
	}
	if labelled == 0 || 2*families[0].Count <= labelled {
		return ""
	}
	return families[0].Name
}

func firstSeen(members []*Item) (first time.Time) {
	for _, item := range members {
		first = earlier(first, item.Seen)
	}
	return first
}

// earlier takes the zero time for unknown.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
