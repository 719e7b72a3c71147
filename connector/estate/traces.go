package estate

import (
	"cmp"
	"context"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/scoring/host"
)

const traceKeys, traceHost = "malrisk.trace.keys", "malrisk.trace.host"

// changedTraces includes the traces that may now be another host's, a guest's or a relay's.
func (r *hostsRun) changedTraces() elastic.Object {
	switch {
	case r.afresh:
		return anyOf(nil) // the watches give every key that matters
	case r.next.Size != r.last.Size:
		return r.traced().query() // in a small estate, what is stock depends on its size
	}
	byAddress := elastic.Any(elastic.Term("malrisk.nameless", true), elastic.Terms("malrisk.trace.way", []host.Way{host.Connected, host.LookedUp}))
	return r.traced().query(r.changed(oneOf(traceHost, r.recast), elastic.All(r.rebound.query(), byAddress)))
}

// eachStretch passes on the matching traces in time order, some days at a time, with a directory
// for them. The stretches cover all the time that is traced.
func (r *hostsRun) eachStretch(ctx context.Context, query elastic.Object, take func(span, []host.Trace, *host.Directory) error) error {
	counts, err := r.Store.Client.Counts(ctx, []string{r.Store.Alias("traces")}, r.traced().query(query), day)
	if err != nil {
		return err
	}
	for _, stretch := range r.traced().cutByDays(counts) {
		var traces []host.Trace
		if stretch.count > 0 {
			traces, err = load(ctx, r.Store, "traces", stretch.query(query), func(doc *document.Trace) host.Trace { return doc.Malrisk.Trace })
		}
		slices.SortFunc(traces, func(a, b host.Trace) int { return a.Time.Compare(b.Time) })
		directory, directoryErr := r.directoryOfTraces(ctx, traces)
		if err := cmp.Or(err, directoryErr); err != nil {
			return err
		}
		if err := take(stretch, traces, directory); err != nil {
			return err
		}
	}
	return nil
}

func (r *hostsRun) directoryOfTraces(ctx context.Context, traces []host.Trace) (*host.Directory, error) {
	var addresses []string
	days := daySet{}
	for _, trace := range traces {
		if host.AddressOf(trace.Host).IsValid() || !trace.Way.IsFile() {
			addresses = append(addresses, trace.Host)
			days.addAround(trace.Time)
		}
	}
	for relay := range r.next.Relays {
		addresses = append(addresses, relay.String())
	}
	directory, _, err := r.directoryFor(ctx, addresses, days)
	return directory, err
}
