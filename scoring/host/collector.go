package host

import (
	"cmp"
	"maps"
	"math"
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/activity"
	"malrisk/scoring/indicator"
	"malrisk/scoring/traffic"
)

const textLength = 260

// Collector turns observations, in any order, into journals and traces. It is not safe for
// concurrent use.
type Collector struct {
	estate    scoring.Estate
	rules     *activity.Rules
	watchlist *Watchlist
	sieve     *activity.Matcher
	journals  map[hostTime]*Journal
	windows   map[hostTime]*window
	traces    map[traceKey]Trace
}

type hostTime struct {
	host string
	time time.Time
}

type traceKey struct {
	hostTime
	way  Way
	keys [3]string
	via  netip.Addr
}

// window is the stretch over which rules count: twenty files overwritten in ten minutes is news,
// and in a day is not.
type window struct {
	matcher *activity.Matcher
	first   map[string]Act
}

// NewCollector returns an empty collector. It keeps traces of the watchlist's files and indicators
// only; with no watchlist, of all.
func NewCollector(estate scoring.Estate, rules *activity.Rules, watchlist *Watchlist) *Collector {
	return &Collector{
		estate: estate, rules: rules, watchlist: watchlist, sieve: rules.NewMatcher(),
		journals: map[hostTime]*Journal{}, windows: map[hostTime]*window{}, traces: map[traceKey]Trace{},
	}
}

// Add takes an observation, which is not kept.
func (c *Collector) Add(o *scoring.Observation) {
	name := c.estate.HostName(scoring.Shorten(o.Host, textLength))
	if o.Probe != nil {
		c.addProbe(name, o)
		return
	}
	if o.Contact != nil {
		c.addContact(name, o)
	}
	if name == "" || o.Event.Kind == "" && o.Files == nil && o.Load == nil && !slices.ContainsFunc(o.Addresses, c.estate.Contains) {
		return
	}
	journal := c.journal(name, o.Time)
	for _, address := range o.Addresses {
		if c.estate.Contains(address) {
			journal.Addresses[address] = journal.Addresses[address].join(Span{o.Time, o.Time})
		}
	}
	if o.Load != nil {
		journal.Loads[windowOf(o.Time)] = max(journal.Loads[windowOf(o.Time)], int(math.Round(100**o.Load)))
	}
	c.addEvent(name, o)
	c.addFiles(name, o)
}

func windowOf(t time.Time) int { return int(t.Sub(dayOf(t)) / traffic.Length) }

func (c *Collector) journal(host string, at time.Time) *Journal {
	key := hostTime{host, dayOf(at)}
	if c.journals[key] == nil {
		c.journals[key] = newJournal(host, key.time)
	}
	return c.journals[key]
}

// addProbe prefers the address that was checked, since the name may be a service's.
func (c *Collector) addProbe(name string, o *scoring.Observation) {
	if len(o.Addresses) > 0 {
		if name = o.Addresses[0].String(); !c.estate.Contains(o.Addresses[0]) {
			return
		}
	}
	if o.Probe.Down {
		c.journal(name, o.Time).Outages[windowOf(o.Time)] = true
	}
}

func (c *Collector) addEvent(name string, o *scoring.Observation) {
	rules := c.sieve.Matching(&o.Event)
	if rules == nil {
		return
	}
	key := hostTime{name, o.Time.Truncate(traffic.Length)}
	w := c.windows[key]
	if w == nil {
		w = &window{c.rules.NewMatcher(), map[string]Act{}}
		c.windows[key] = w
	}
	w.matcher.Event(&o.Event)
	act := Act{Hit: scoring.Hit{Example: scoring.Shorten(o.Event.Value, textLength)}, Time: o.Time, By: actor(&o.Event)}
	for _, rule := range rules {
		keepFirst(w.first, rule, act)
	}
}

func actor(event *scoring.Event) string {
	program, _ := event.Field("image")
	if event.Kind == scoring.Command {
		program, _ = event.Field("parent")
	}
	user, _ := event.Field("user")
	return scoring.Shorten(cmp.Or(program, user), textLength)
}

func (c *Collector) wants(key string) bool { return c.watchlist == nil || c.watchlist.has(key) }

func (c *Collector) addFiles(name string, o *scoring.Observation) {
	for _, file := range o.Files {
		if !slices.ContainsFunc(file.Hashes, c.wants) {
			continue
		}
		way := Stored
		if file.Ran {
			way = Ran
		}
		c.keep(Trace{Host: name, Time: o.Time, Way: way, Keys: file.Hashes, Path: scoring.Shorten(file.Path, textLength)})
	}
}

func (c *Collector) addContact(name string, o *scoring.Observation) {
	contact := o.Contact
	byDomain, byAddress := contact.Domain != "" && c.wants(contact.Domain), contact.Server.IsValid() && (c.watchlist == nil || c.watchlist.addresses[contact.Server])
	if !byDomain && !byAddress {
		return
	}
	if name == "" || !contact.Own && !slices.Contains(o.Addresses, contact.Client) {
		if name = contact.Client.String(); !c.estate.Contains(contact.Client) {
			return
		}
	}
	trace := Trace{Host: name, Time: o.Time, Way: Connected}
	// An address that serves a common domain is shared hosting.
	if byAddress && (contact.Lookup || contact.Domain == "" || !indicator.Common(contact.Domain)) {
		trace.Keys = []string{contact.Server.String()}
		c.keep(trace)
	}
	if byDomain {
		if trace.Keys = []string{contact.Domain}; contact.Lookup {
			trace.Way = LookedUp
		}
		if c.estate.Contains(contact.Server) {
			trace.Via = contact.Server
		}
		c.keep(trace)
	}
}

func (c *Collector) keep(trace Trace) {
	key := traceKey{hostTime: hostTime{trace.Host, dayOf(trace.Time)}, way: trace.Way, via: trace.Via}
	copy(key.keys[:], trace.Keys)
	if known, ok := c.traces[key]; !ok || compareTraces(trace, known) < 0 {
		c.traces[key] = trace
	}
}

// Journals returns a journal for each host and day that had events.
func (c *Collector) Journals() []*Journal {
	for key, w := range c.windows {
		for _, hit := range w.matcher.Evidence().Hits {
			act := w.first[hit.Rule]
			hit.Example = act.Example
			keepFirst(c.journal(key.host, key.time).Acts, hit.Rule, Act{hit, act.Time, act.By})
		}
	}
	return slices.SortedFunc(maps.Values(c.journals), func(a, b *Journal) int {
		return cmp.Or(a.Day.Compare(b.Day), cmp.Compare(a.Host, b.Host))
	})
}

// Traces returns the traces in time order.
func (c *Collector) Traces() []Trace { return slices.SortedFunc(maps.Values(c.traces), compareTraces) }
