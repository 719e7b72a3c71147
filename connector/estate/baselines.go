package estate

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

// baselinePage keeps a page of baselines to a few megabytes.
const baselinePage = 100

// baselinesOf returns a period's baselines, and learns them the first time.
func (j *Jobs) baselinesOf(ctx context.Context, period scoring.Period) ([]*traffic.Baseline, error) {
	key := "baselines:" + period.String()
	learnt, err := store.Load[bool](ctx, j.Store, key)
	if err != nil {
		return nil, err
	}
	if learnt && (!j.backfilling() || period.Start.Before(j.From)) {
		stored, err := j.loadBaselines(ctx, period)
		return slices.Collect(maps.Values(stored)), err
	}
	if err := j.Store.Refresh(ctx, "traffic"); err != nil {
		return nil, err
	}
	before := span{from: period.Start.Add(-traffic.Memory), to: period.Start}
	last, err := j.Store.Client.Newest(ctx, []string{j.Store.Alias("traffic")}, before.query())
	if err != nil || last.IsZero() {
		return nil, err
	}
	baselines, err := j.learn(ctx, period.Cadence.PeriodOf(last))
	if err == nil {
		err = j.saveBaselines(ctx, period, baselines)
	}
	if err != nil {
		return nil, err
	}
	return baselines, store.Save(ctx, j.Store, key, true)
}

func (j *Jobs) loadBaselines(ctx context.Context, period scoring.Period) (map[netip.Addr]*traffic.Baseline, error) {
	baselines := map[netip.Addr]*traffic.Baseline{}
	search := elastic.Object{"size": baselinePage, "query": elastic.Term("malrisk.period", period.String())}
	return baselines, scan(ctx, j.Store, "baselines", search, func(stored store.Stored[document.Baseline]) {
		baselines[stored.Doc.Source.IP] = stored.Doc.Malrisk.Baseline
	})
}

func (j *Jobs) saveBaselines(ctx context.Context, period scoring.Period, baselines []*traffic.Baseline) error {
	docs := make([]*document.Baseline, len(baselines))
	for i, baseline := range baselines {
		docs[i] = document.NewBaseline(period, baseline)
	}
	if err := store.Put(ctx, j.Store, docs...); err != nil {
		return err
	}
	return j.Store.Refresh(ctx, "baselines")
}

// learn returns the baselines that follow from a period, with one host's windows in hand at a time.
func (j *Jobs) learn(ctx context.Context, past scoring.Period) (learnt []*traffic.Baseline, err error) {
	old, err := j.loadBaselines(ctx, past)
	if err != nil {
		return nil, err
	}
	suspects, err := j.corroborated(ctx, past)
	if err != nil {
		return nil, err
	}
	var windows []*traffic.Result
	finish := func(host netip.Addr) {
		if baseline := traffic.Learn(old[host], windows, past.End(), suspects[host]); baseline != nil {
			learnt = append(learnt, baseline)
		}
		delete(old, host)
		windows = nil
	}
	err = j.scanWindows(ctx, elastic.Object{"query": during(past), "sort": []string{"source.ip"}}, func(result *traffic.Result) {
		if len(windows) > 0 && windows[0].Host != result.Host {
			finish(windows[0].Host)
		}
		windows = append(windows, result)
	})
	if len(windows) > 0 {
		finish(windows[0].Host)
	}
	for silent := range old {
		finish(silent)
	}
	return learnt, err
}

// corroborated returns the addresses of the hosts against which there was more than their traffic.
func (j *Jobs) corroborated(ctx context.Context, period scoring.Period) (map[netip.Addr]bool, error) {
	addresses := map[netip.Addr]bool{}
	found, err := j.values(ctx, "hosts", elastic.All(during(period), elastic.Term("malrisk.corroborated", true)), "host.ip")
	for _, address := range found {
		addresses[host.AddressOf(address)] = true
	}
	return addresses, err
}
