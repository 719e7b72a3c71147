package estate

import (
	"context"
	"maps"
	"slices"

	"malrisk/connector/beats"
	"malrisk/connector/elastic"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

// collectContacts finds a contact whichever came last: the changed samples' indicators are looked
// for in all windows, and what was contacted in the windows with new events among all samples.
func (r *hostsRun) collectContacts(ctx context.Context) error {
	if err := r.seek(ctx, r.horizon, r.changedKeys(func(w *host.Watch) []string { return w.Indicators })); err != nil {
		return err
	}
	err := r.contacts.each(ctx, r.tally, func(chunk span) error {
		if r.afresh {
			return nil // every indicator has just been looked for
		}
		contacted, err := r.cluster.contacted(ctx, chunk)
		if err != nil {
			return err
		}
		return r.seek(ctx, chunk, contacted)
	})
	if err != nil {
		return err
	}
	return r.Store.Refresh(ctx, "journals", "traces")
}

// indicatorsAmong returns those of the sorted keys whose contacts are evidence.
func (r *hostsRun) indicatorsAmong(ctx context.Context, keys []string) (indicators []string, err error) {
	for batch := range slices.Chunk(r.unlessStock(keys), keyBatch) {
		watchlist, err := r.watchlistFor(ctx, batch)
		if err != nil {
			return nil, err
		}
		indicators = append(indicators, watchlist.Keys(host.Contacted)...)
	}
	return indicators, nil
}

// seek collects the contacts, within a span, with those of the sorted keys that are indicators.
func (r *hostsRun) seek(ctx context.Context, within span, keys []string) error {
	indicators, err := r.indicatorsAmong(ctx, keys)
	if err != nil {
		return err
	}
	for _, query := range r.cluster.contactQueries(indicators) {
		counts, err := r.cluster.client.Counts(ctx, r.cluster.indices, within.query(query), traffic.Length)
		if err != nil {
			return err
		}
		for _, chunk := range chunksOf(counts, slices.Sorted(maps.Keys(counts))) {
			collector := r.newCollector()
			if err := r.cluster.readEvents(ctx, chunk, query, collector.Add); err != nil {
				return err
			}
			if err := r.keep(ctx, collector, span{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// contacted returns, sorted, the addresses and domains that the events of a span name.
func (c *cluster) contacted(ctx context.Context, chunk span) (keys []string, err error) {
	for _, field := range c.mapped(contactFields) {
		if kind := c.fields[field].Type; kind == "ip" || kind == "keyword" {
			values, err := c.client.Values(ctx, c.indices, chunk.query(), field)
			if keys = append(keys, values...); err != nil {
				return nil, err
			}
			continue
		}
		named := map[string]bool{}
		err := c.readEvents(ctx, chunk, elastic.Exists(field), func(o *scoring.Observation) {
			if o.Contact != nil {
				named[o.Contact.Domain], named[o.Contact.Server.String()] = true, true
			}
		})
		if keys = slices.AppendSeq(keys, maps.Keys(named)); err != nil {
			return nil, err
		}
	}
	for i, key := range keys {
		keys[i] = beats.DomainName(key)
		if address := host.AddressOf(key); address.IsValid() {
			keys[i] = address.Unmap().WithZone("").String()
		}
	}
	return scoring.Distinct(keys), nil
}
