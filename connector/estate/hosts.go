package estate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

const hostsKey = "checkpoint:hosts"

// hostsState is what one run of the hosts job leaves to the next.
type hostsState struct {
	Ran time.Time `json:"ran,omitzero"`
	// Inputs is what inputs gave before that run.
	Inputs string `json:"inputs,omitempty"`
	// Days has, for each day that was scored, a hash of all that its scores rest on.
	Days map[int64]uint64 `json:"days"`
	// Stock lists, sorted, the dropped hashes and indicators that proved to be widespread.
	Stock []string `json:"stock,omitempty"`
}

// hostsRun is one run of the hosts job.
type hostsRun struct {
	*Jobs
	tally   *job.Tally
	cluster *cluster
	state   hostsState
	// horizon is where events are looked for, and scored the days that get results.
	horizon, scored span
	events          *ledger

	watches   []store.Stored[document.Watch]
	watchlist *host.Watchlist
	guests    *host.Guests
	directory *host.Directory
}

const day = 24 * time.Hour

// Rescore scores analyses again, with what their watches now say was found, and stores those watches.
type Rescore func(context.Context, []*document.Watch) error

// Hosts reads new host events, joins them to the samples, and scores the hosts' days that changed.
func (j *Jobs) Hosts(ctx context.Context, tally *job.Tally, rescore Rescore) error {
	c, err := j.openCluster(ctx)
	if c == nil {
		return err
	}
	defer c.report(tally)
	r := &hostsRun{Jobs: j, tally: tally, cluster: c}
	started := j.Now()
	if r.state, err = store.Load[hostsState](ctx, r.Store, hostsKey); err != nil {
		return err
	}
	inputs, err := r.inputs(ctx)
	if err != nil || inputs == r.state.Inputs && !j.backfilling() {
		return err
	}
	steps := []func(context.Context) error{
		r.open, r.loadWatches,
		// First, since a guest's events may raise a sample to the level at which its contacts count.
		func(ctx context.Context) error { return r.witness(ctx, rescore) },
		r.collectEvents, r.collectContacts, r.score,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if j.backfilling() {
		return nil
	}
	r.state.Ran, r.state.Inputs = started.UTC(), inputs
	return store.Save(ctx, j.Store, hostsKey, r.state)
}

// inputs is a hash that changes with anything that the job reads, and costs a few counts.
func (r *hostsRun) inputs(ctx context.Context) (string, error) {
	now := r.Now().UTC()
	// Windows from the future come due as time passes.
	events, err := r.Store.Client.Count(ctx, r.cluster.indices, elastic.Range("@timestamp", elastic.Object{"lt": now.Truncate(traffic.Length).Add(2 * traffic.Length)}))
	facts := []any{events, dayOf(now), r.Rules.Version(), r.Settings.Estate, r.Settings.Events, r.Settings.Findings}
	for _, kind := range []string{"watches", "traffic", "detections", "journals"} {
		if err != nil {
			return "", err
		}
		var page *elastic.Page
		if err = r.Store.Refresh(ctx, kind); err == nil {
			page, err = r.Store.Client.Search(ctx, elastic.Search{Indices: []string{r.Store.Alias(kind)}, Body: elastic.Object{
				"size": 0, "aggs": elastic.Object{"writes": elastic.Object{"sum": elastic.Object{"field": "_seq_no"}}},
			}})
			facts = append(facts, page.Total, string(page.Aggregations))
		}
	}
	return scoring.ID(fmt.Sprint(facts...)), err
}

func (r *hostsRun) open(ctx context.Context) (err error) {
	events, err := r.Jobs.horizon(ctx, r.cluster, hostQuery)
	flows, flowsErr := r.Jobs.horizon(ctx, r.cluster, flowQuery)
	if err := cmp.Or(err, flowsErr); err != nil {
		return err
	}
	if r.horizon = events; flows.from.Before(events.from) {
		r.horizon = flows
	}
	r.scored = span{from: dayOf(r.horizon.from), to: dayOf(r.horizon.to.Add(-1)).Add(day)}
	if !r.backfilling() {
		// Traces outlive a short history, and a new sample reaches back to them.
		r.scored.from = dayOf(r.horizon.from.Add(min(0, r.Settings.Events.History-host.Reach)))
	}
	r.events, err = r.openLedger(ctx, r.cluster, "events", events, hostQuery, false)
	return err
}

func (r *hostsRun) unlessStock(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		_, stock := slices.BinarySearch(r.state.Stock, key)
		return stock && !r.backfilling()
	})
}

// reachOf widens a span by all that is within reach of it.
func reachOf(s span) span {
	return span{from: s.from.Add(-host.Reach - day), to: s.to.Add(host.Reach + day)}
}

// score joins the stored journals, traces and windows to the watchlist.
func (r *hostsRun) score(ctx context.Context) error {
	days := days{}
	// A sample within reach of a scored day counts the hosts within its own reach.
	everything := reachOf(reachOf(r.scored))
	r.directory = newDirectory(r.Settings, r.guests)
	err := scan(ctx, r.Store, "journals", elastic.Object{"query": everything.query(), "seq_no_primary_term": true}, func(stored store.Stored[document.Journal]) error {
		r.directory.Learn(stored.Doc.Malrisk.Journal)
		days.of(stored.Doc.Timestamp).note(stored.ID, stored.Version)
		return nil
	})
	if err != nil {
		return err
	}
	anomalies, err := r.anomalies(ctx)
	if err != nil {
		return err
	}
	sightings, err := r.sightings(ctx, everything)
	if err != nil {
		return err
	}
	days.add(r.directory, sightings, anomalies)
	if err := r.scoreDays(ctx, days); err != nil {
		return err
	}
	return r.keepSpreads(ctx, host.Spreads(sightings))
}

// anomalies returns what the network detectors found on the scored days, and tells the directory of relays.
func (r *hostsRun) anomalies(ctx context.Context) (anomalies []host.Anomaly, err error) {
	notable := elastic.Any(elastic.Term("malrisk.traffic.anomalous", true), elastic.Exists("malrisk.traffic.roles"))
	err = r.scanWindows(ctx, elastic.Object{"query": r.scored.query(notable)}, func(result *traffic.Result) error {
		anomalies = r.directory.Observe(result, anomalies)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.withDetections(ctx, anomalies)
}

func (r *hostsRun) sightings(ctx context.Context, within span) ([]host.Sighting, error) {
	others := r.watchlist.Keys(host.Dropped, host.Contacted)
	sought := r.unlessStock(slices.Clone(others))
	var traces []host.Trace
	query := within.query(anyTerm([]string{"malrisk.trace.keys"}, append(r.watchlist.Keys(host.Itself), sought...)))
	err := scan(ctx, r.Store, "traces", elastic.Object{"query": query}, func(stored store.Stored[document.Trace]) error {
		traces = append(traces, stored.Doc.Malrisk.Trace)
		return nil
	})
	sightings, stock := r.watchlist.Sightings(traces, r.directory)
	// A stock file's traces may still be found through another of its hashes.
	sightings = slices.DeleteFunc(sightings, func(s host.Sighting) bool {
		_, found := slices.BinarySearch(sought, s.Key)
		return !found && s.Relation != host.Itself
	})
	unsought := slices.DeleteFunc(others, func(key string) bool {
		_, found := slices.BinarySearch(sought, key)
		return found
	})
	r.state.Stock = scoring.Distinct(append(unsought, stock...))
	return sightings, err
}
