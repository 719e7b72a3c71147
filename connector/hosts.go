package connector

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/estate"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
)

// estateJobs profile traffic, judge flows and score hosts; over the span, if it is a backfill's.
func (c *Connector) estateJobs(span Backfill) []job.Job {
	jobs := &estate.Jobs{Store: c.Store, Settings: c.settings, Rules: c.Reader.Rules, Now: c.Now, Baselines: &c.baselines, From: span.From, To: span.To}
	detectors := []job.Job{{Name: "traffic", Needs: []string{"collect"}, Run: jobs.Traffic}}
	if jobs.DetectsFlows() {
		detectors = append(detectors, job.Job{Name: "flows", Needs: []string{"collect"}, Run: jobs.Flows})
	}
	// Guests are learnt from the reports, and a host's finding is for the level that all its evidence gives.
	// The flows job is not needed: a mistyped query or path there must not stop hosts from being scored.
	return append(detectors, job.Job{Name: "hosts", Needs: []string{"score", "traffic"}, Run: func(ctx context.Context, tally *job.Tally) error {
		return jobs.Hosts(ctx, tally, func(ctx context.Context, watches []*document.Watch) error {
			return c.Store.WithLease(ctx, "score", func(ctx context.Context) error { return c.rescoreWitnessed(ctx, span, tally, watches) })
		})
	}})
}

// rescoreWitnessed scores again the analyses to which their guests' events have added evidence.
func (c *Connector) rescoreWitnessed(ctx context.Context, span Backfill, tally *job.Tally, watches []*document.Watch) error {
	run, err := c.newBackfill(ctx, span, tally)
	if err == nil && span.To.IsZero() {
		run.scoringRun, err = c.newLiveScoring(ctx, tally)
	}
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(watches, digestPage) {
		run.witnessed = map[string]document.Found{}
		page := make([]store.Stored[document.Digest], len(batch))
		for i, watch := range batch {
			run.witnessed[watch.Event.ID], page[i].Ref = watch.Malrisk.Found, c.Store.Ref("digests", watch.Malrisk.Month, watch.Event.ID)
		}
		if err := run.rescore(ctx, page); err != nil {
			return err
		}
	}
	return c.Store.Refresh(ctx, "samples", "findings")
}

// foundInEstate returns, by analysis id, what the hosts job has found for each digest.
func (r *scoringRun) foundInEstate(ctx context.Context, digests []*document.Digest) (map[string]document.Found, error) {
	refs := make([]elastic.Ref, len(digests))
	for i, digest := range digests {
		refs[i] = r.Store.Ref("watches", digest.Sample().Run.Month, digest.Event.ID)
	}
	stored, err := store.Get[document.Watch](ctx, r.Store, refs)
	found := map[string]document.Found{}
	for _, watch := range store.Docs(stored) {
		found[watch.Event.ID] = watch.Malrisk.Found
	}
	maps.Copy(found, r.witnessed)
	return found, err
}

// appendWatch passes over a sample with no time, such as a trace: nothing is within 30 days of it.
func (r *scoringRun) appendWatch(writes []*elastic.Write, sample *scoring.Sample, result *document.Sample, found document.Found) []*elastic.Write {
	if sample.Time().IsZero() {
		return writes
	}
	return append(writes, r.Store.WritingIn(sample.Run.Month, elastic.Index, document.NewWatch(sample, result, found)))
}

// HostResults returns a host's newest results, given its name or an address.
func (c *Connector) HostResults(ctx context.Context, name string) ([]*document.Host, error) {
	query := elastic.Term("host.name", c.settings.Estate.Scope().HostName(name))
	if _, err := netip.ParseAddr(name); err == nil {
		query = elastic.Term("host.ip", name)
	}
	// Days with evidence come first: a quiet today would otherwise hide last week's sighting.
	newest := func(query elastic.Object, size int) ([]*document.Host, error) {
		return store.Search[document.Host](ctx, c.Store, "hosts", elastic.Object{
			"size": size, "query": query, "sort": []elastic.Object{{"@timestamp": elastic.Object{"order": "desc"}}},
		})
	}
	results, err := newest(elastic.All(query, elastic.Exists("malrisk.evidence.kind")), 10)
	if err != nil || len(results) > 0 {
		return results, err
	}
	return newest(query, 1)
}
