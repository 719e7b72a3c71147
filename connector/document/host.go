package document

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/host"
)

// Host is one host's score for a day.
type Host struct {
	Header
	Host    Machine  `json:"host"`
	Threat  Threat   `json:"threat,omitzero"`
	Malrisk HostInfo `json:"malrisk"`
}

// Machine is ECS's host field set. Name is an address when no host's events have claimed it.
type Machine struct {
	Name string       `json:"name"`
	IP   []netip.Addr `json:"ip,omitempty"`
}

// HostInfo is what ECS has no field for.
type HostInfo struct {
	Format int           `json:"format"`
	Level  scoring.Level `json:"level"`
	// Corroborated says that there is more against the host than its traffic profile.
	Corroborated bool            `json:"corroborated,omitempty"`
	Evidence     []host.Evidence `json:"evidence"`
}

// NewHost lays out a host's result.
func NewHost(r *host.Result) *Host {
	var techniques []string
	for _, evidence := range r.Evidence {
		techniques = append(techniques, evidence.Techniques...)
	}
	doc := &Host{
		Header: NewHeader("hosts", r.ID(), r.Day), Host: Machine{r.Host, r.Addresses}, Threat: newThreat(scoring.Distinct(techniques)),
		Malrisk: HostInfo{Format, r.Level, r.Corroborated(), append([]host.Evidence{}, r.Evidence...)},
	}
	doc.Event.RiskScoreNorm, doc.Event.Severity, doc.Event.Reason = new(r.Score), r.Level.Severity(), r.Reason()
	return doc
}

// Spread says which hosts a sample has touched.
type Spread struct {
	// Count is of the hosts that had the sample or a file that it dropped.
	Count int      `json:"count"`
	Names []string `json:"names,omitempty"`
	// Contacted are the hosts that reached for one of its addresses or domains.
	Contacted struct {
		Count int      `json:"count"`
		Names []string `json:"names"`
	} `json:"contacted,omitzero"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
}

// maxHostNames bounds the lists; the counts are exact.
const maxHostNames = 1000

func firstNames(hosts map[string]bool) []string {
	return slices.Sorted(maps.Keys(hosts))[:min(len(hosts), maxHostNames)]
}

// NewSpread lays out a sample's sightings, of which there may be none.
func NewSpread(spread *host.Spread) Spread {
	if spread == nil {
		return Spread{}
	}
	doc := Spread{Count: len(spread.Saw), Names: firstNames(spread.Saw), FirstSeen: spread.First, LastSeen: spread.Last}
	doc.Contacted.Count, doc.Contacted.Names = len(spread.Contacted), firstNames(spread.Contacted)
	return doc
}

// Verdict is what host scoring needs of a sample's result.
func (s *Sample) Verdict() host.Verdict {
	verdict := host.Verdict{Level: s.Malrisk.Level, Category: s.Malrisk.Category.Name, Family: s.Malrisk.Family}
	if s.Event.RiskScoreNorm != nil {
		verdict.Score = *s.Event.RiskScoreNorm
	}
	return verdict
}
