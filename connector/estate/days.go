package estate

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring/host"
)

// days has the evidence of each day, by its start in epoch seconds.
type days map[int64]*hostDay

type hostDay struct {
	sightings []host.Sighting
	anomalies []host.Anomaly
	// sum changes with anything that the day's scores rest on, whatever the order.
	sum uint64
}

func (d days) of(t time.Time) *hostDay {
	start := dayOf(t).Unix()
	if d[start] == nil {
		d[start] = &hostDay{}
	}
	return d[start]
}

func (d *hostDay) note(facts ...any) {
	hash := fnv.New64a()
	fmt.Fprintln(hash, facts...)
	d.sum += hash.Sum64()
}

func (d days) add(directory *host.Directory, sightings []host.Sighting, anomalies []host.Anomaly) {
	for _, s := range sightings {
		day := d.of(s.Trace.Time)
		day.sightings = append(day.sightings, s)
		day.note(s.Host, *s.Trace, s.Watch.ID, s.Watch.Verdict)
	}
	for _, a := range anomalies {
		day := d.of(a.Start)
		day.anomalies = append(day.anomalies, a)
		day.note(a, directory.HostAt(a.Address, a.Start))
	}
	guests := directory.Guests()
	for _, day := range d {
		day.note(guests)
	}
}

// scoreDays goes from the newest day back, so that of one cause's findings the newest is the one that pages.
func (r *hostsRun) scoreDays(ctx context.Context, days days) error {
	for start := range r.state.Days {
		days.of(time.Unix(start, 0)) // its evidence may be gone
	}
	sums, paged, changed := map[int64]uint64{}, &pages{byCause: map[[2]string]bool{}, bySample: map[string]int{}}, false
	for _, start := range slices.Backward(slices.Sorted(maps.Keys(days))) {
		whole := span{from: time.Unix(start, 0).UTC(), to: time.Unix(start, 0).UTC().Add(day)}
		if !r.scored.holds(whole.from) {
			continue
		}
		if sums[start] = days[start].sum; sums[start] != r.state.Days[start] || r.backfilling() {
			if err := r.scoreDay(ctx, whole, days[start], paged); err != nil {
				return err
			}
			changed = true
		}
	}
	if r.state.Days = sums; !changed {
		return nil
	}
	return r.Store.Refresh(ctx, "hosts", "findings")
}

func (r *hostsRun) scoreDay(ctx context.Context, whole span, evidence *hostDay, paged *pages) error {
	var journals []*host.Journal
	err := scan(ctx, r.Store, "journals", elastic.Object{"query": whole.query()}, func(stored store.Stored[document.Journal]) error {
		journals = append(journals, stored.Doc.Malrisk.Journal)
		return nil
	})
	if err != nil {
		return err
	}
	var docs []*document.Host
	var findings []*document.Finding
	current := map[string]bool{}
	for _, result := range host.Score(r.directory, journals, evidence.sightings, evidence.anomalies) {
		doc := document.NewHost(result)
		docs, findings, current[doc.Event.ID] = append(docs, doc), append(findings, r.findings(doc, paged)...), true
	}
	if _, err := store.Create(ctx, r.Store, findings...); err != nil {
		return err
	}
	written, err := store.UpdateDocs(ctx, r.Store, docs, store.Always[document.Host])
	if r.tally.Written += written; err != nil {
		return err
	}
	// The others have proved to be guests, or other hosts' addresses.
	return r.Store.DeleteOthers(ctx, "hosts", whole.query(), current)
}
