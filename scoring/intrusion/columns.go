package intrusion

import (
	"math"
	"slices"

	"malrisk/scoring"
)

// The columns that a source may lack.
const (
	SourcePort = "source_port"
	Transport  = "transport"
)

const destinationPort = "destination_port"

// A column is a number that any sensor's flow gives. Sensors' own states and protocol names are
// left out, so that what was learnt from one applies to another.
type column struct {
	name, needs string
	of          func(*Flow) float32
}

var flowColumns = []column{
	{destinationPort, "", func(f *Flow) float32 { return float32(f.Destination.Port) }},
	{SourcePort, SourcePort, func(f *Flow) float32 { return float32(f.Source.Port) }},
	oneHot("tcp"), oneHot("udp"), oneHot("icmp"),
	{"milliseconds", "", func(f *Flow) float32 { return float32(1000 * f.Duration.Seconds()) }},
	{"packets_sent", "", func(f *Flow) float32 { return float32(f.Source.Packets) }},
	{"packets_received", "", func(f *Flow) float32 { return float32(f.Destination.Packets) }},
	{"bytes_sent", "", func(f *Flow) float32 { return float32(f.Source.Bytes) }},
	{"bytes_received", "", func(f *Flow) float32 { return float32(f.Destination.Bytes) }},
	{"packet_size_sent", "", func(f *Flow) float32 { return packetSize(f.Source) }},
	{"packet_size_received", "", func(f *Flow) float32 { return packetSize(f.Destination) }},
}

func packetSize(e scoring.Endpoint) float32 { return float32(e.Bytes) / float32(max(1, e.Packets)) }

func oneHot(transport string) column {
	return column{transport, Transport, func(f *Flow) float32 {
		if f.Transport == transport {
			return 1
		}
		return 0
	}}
}

func isPort(name string) bool { return name == destinationPort || name == SourcePort }

func (s *Set) columns() (names []string) {
	for _, c := range flowColumns {
		if !slices.Contains(s.Lacks, c.needs) {
			names = append(names, c.name)
		}
	}
	return append(names, slices.Sorted(slices.Values(s.Measures))...)
}

// reader returns a function that gives a column's value for a place, or nil if there is no such column.
func (s *Set) reader(name string) func(place int) float32 {
	if m := slices.Index(s.Measures, name); m >= 0 {
		return func(place int) float32 { return finite(s.measured[place][m]) }
	}
	for _, c := range flowColumns {
		if c.name == name && !slices.Contains(s.Lacks, c.needs) {
			return func(place int) float32 { return c.of(&s.Flows[place]) }
		}
	}
	return nil
}

// finite is for rates over no time, which flow meters write as Infinity or NaN.
func finite(value float32) float32 {
	const most = 1e15
	if math.IsNaN(float64(value)) {
		return 0
	}
	return max(-most, min(value, most))
}

// Layout is how a model sees flows.
type Layout struct {
	Columns []string `json:"columns"`
	ByHost  bool     `json:"by_host"`
}

// sharedLayout has the columns that all the sets have.
func sharedLayout(sets []*Set) Layout {
	layout := Layout{ByHost: true}
	for i, set := range sets {
		if i == 0 {
			layout.Columns = set.columns()
		}
		layout.Columns = slices.DeleteFunc(layout.Columns, func(name string) bool { return set.reader(name) == nil })
		layout.ByHost = layout.ByHost && set.Measures == nil
	}
	return layout
}
