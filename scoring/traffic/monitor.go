package traffic

import (
	"net/netip"
	"slices"
	"time"
)

// Monitor judges windows, which it must be given in time order. It is not safe for concurrent use.
type Monitor struct {
	detector Detector
	judges   map[netip.Addr]*judge
	// since says from when each address is known to be a host.
	since  map[netip.Addr]time.Time
	recent map[netip.Addr][]Recent
}

// Recent is what an earlier window tells a later one.
type Recent struct {
	Start     time.Time
	Strangers []Stranger
}

// NewMonitor returns a monitor to which every host is new.
func NewMonitor(detector Detector) *Monitor {
	return &Monitor{detector: detector, since: map[netip.Addr]time.Time{}, recent: map[netip.Addr][]Recent{}}
}

// Use starts a period, with its baselines.
func (m *Monitor) Use(baselines []*Baseline) {
	m.judges, m.since = map[netip.Addr]*judge{}, map[netip.Addr]time.Time{}
	for _, baseline := range baselines {
		m.since[baseline.Host] = time.Time{}
		if baseline.Ready() {
			m.judges[baseline.Host] = newJudge(baseline)
		}
	}
}

// Know says that a host had a window of this period at a time.
func (m *Monitor) Know(host netip.Addr, at time.Time) {
	if since, known := m.since[host]; !known || at.Before(since) {
		m.since[host] = at
	}
}

// Recall gives the monitor a window that was judged earlier, in place of any that it has for the time.
func (m *Monitor) Recall(r *Result) {
	recent := m.recent[r.Host]
	i, found := slices.BinarySearchFunc(recent, r.Start, func(e Recent, t time.Time) int { return e.Start.Compare(t) })
	if found {
		recent[i].Strangers = r.Trace.Strangers
	} else if len(r.Trace.Strangers) > 0 {
		m.recent[r.Host] = slices.Insert(recent, i, Recent{r.Start, r.Trace.Strangers})
	}
}

// before returns the host's windows within Hindsight of start, and forgets older ones.
func (m *Monitor) before(host netip.Addr, start time.Time) []Recent {
	recent := slices.DeleteFunc(m.recent[host], func(e Recent) bool { return start.Sub(e.Start) > Hindsight })
	m.recent[host] = recent
	for len(recent) > 0 && !recent[len(recent)-1].Start.Before(start) {
		recent = recent[:len(recent)-1]
	}
	return recent
}

// Judge compares a window with its host's baseline. It returns nil for an address that has never
// opened a connection: scanners call on addresses that nobody has.
func (m *Monitor) Judge(w *Window) *Result {
	if w.Connections > 0 || w.Resolver || w.Proxy {
		m.Know(w.Host, w.Start)
	}
	if since, known := m.since[w.Host]; !known || since.After(w.Start) {
		return nil
	}
	r := summarise(w)
	j := m.judges[w.Host]
	if j == nil {
		return r
	}
	r.Fit = j.fit(w)
	if m.detector != Combined {
		r.Signals = slices.DeleteFunc(j.statistical(r), func(s Signal) bool { return s.Kind != string(m.detector) })
		return r
	}
	unfamiliar := strangers(j.Baseline, w)
	r.Signals, r.Trace.Strangers = j.combined(w, r, unfamiliar, m.before(w.Host, w.Start)), remember(unfamiliar)
	m.Recall(r)
	return r
}

func summarise(w *Window) *Result {
	networks := make([]Key, len(w.Peers))
	for i, peer := range w.Peers {
		networks[i] = peer.Network
	}
	slices.Sort(networks)
	r := &Result{
		Host: w.Host, Start: w.Start, Bytes: w.Bytes, Packets: w.Packets, Connections: w.Connections,
		Sent: w.Sent, PeerCount: w.PeerCount, Resolver: w.Resolver, Proxy: w.Proxy,
		Trace: Trace{Ports: w.Ports, Networks: slices.Compact(networks)},
	}
	for i, value := range w.Features {
		r.Features[i] = round(value)
	}
	return r
}
