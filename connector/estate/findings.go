package estate

import (
	"context"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

// loudHostsPerSample is how many hosts one sample pages for in a run. The sample's result has them all.
const loudHostsPerSample = 10

// combined is the cause of a level that a sighting reaches only with other evidence.
const combined = "combined"

// pages is what a run has raised so far.
type pages struct {
	// byCause has the level that paged, by host and cause.
	byCause  map[[2]string]scoring.Level
	bySample map[string]int
	// left has the ids that a backfill leaves to the next run. An earlier day may give the same id.
	left map[string]bool
}

// allow reports whether a finding may be loud, and counts it. A cause pages again only for a higher level.
func (p *pages) allow(c candidate) bool {
	key, level := [2]string{c.Host.Name, c.cause.Cause}, c.Malrisk.Level
	paged, again := p.byCause[key]
	if again && paged.AtLeast(level) || !again && c.cause.Sample != "" && p.bySample[c.cause.Sample] == loudHostsPerSample {
		return false
	}
	if p.byCause[key] = level; !again {
		p.bySample[c.cause.Sample]++
	}
	return true
}

// recall notes a page that a failed run made, so that its cause does not page again for an earlier day.
func (p *pages) recall(c candidate) {
	key := [2]string{c.Host.Name, c.cause.Cause}
	if paged, again := p.byCause[key]; !again || !paged.AtLeast(c.Malrisk.Level) {
		p.byCause[key] = c.Malrisk.Level
	}
}

// candidate is a finding that may have been raised already.
type candidate struct {
	*document.Finding
	cause host.Evidence
}

// raise counts only the findings that are new: a host that is merely scored again must not use up a page.
func (r *hostsRun) raise(ctx context.Context, candidates []candidate, paged *pages) error {
	for batch := range slices.Chunk(candidates, storedPage) {
		refs := make([]elastic.Ref, len(batch))
		for i, c := range batch {
			refs[i] = r.Store.Ref("findings", "", c.Event.ID)
		}
		raised, err := store.Get[document.Finding](ctx, r.Store, refs)
		if err != nil {
			return err
		}
		var findings []*document.Finding
		for i, c := range batch {
			if old := raised[i].Doc; old == nil {
				c.Malrisk.Finding.Silent = c.Malrisk.Finding.Silent || !paged.allow(c)
				findings = append(findings, c.Finding)
			} else if !old.Malrisk.Finding.Silent && !old.Event.Ingested.Before(r.last.Unfinished) {
				paged.recall(c)
			}
		}
		if _, err := store.Create(ctx, r.Store, findings...); err != nil {
			return err
		}
	}
	return nil
}

// findings gives one for the strongest evidence, and one for a sighting that reaches the level by itself.
func (r *hostsRun) findings(doc *document.Host, left map[string]bool) (findings []candidate) {
	least, evidence := r.Settings.Findings.MinLevel, doc.Malrisk.Evidence
	sighting := slices.IndexFunc(evidence, func(e host.Evidence) bool { return e.Kind == host.Sighted })
	freshFrom := document.FreshFrom(r.last.Ran, r.Now())
	for i, e := range evidence {
		enough := scoring.LevelOf(e.Points).AtLeast(least)
		if !doc.Malrisk.Level.AtLeast(least) || i > 0 && (i != sighting || !enough) {
			continue
		}
		if i == sighting && !enough {
			e.Kind = combined
		}
		silent := r.backfilling() || isBefore(e, freshFrom)
		finding := document.NewHostFinding(doc, e, r.Settings.Learning.Period.PeriodOf(doc.Timestamp), silent)
		if id := finding.Event.ID; r.leavesToLiveRun(e) {
			left[id] = true
		} else if !left[id] {
			findings = append(findings, candidate{finding, e})
		}
	}
	return findings
}

// leavesToLiveRun keeps a backfill from silencing for good what the next run would page for.
func (r *hostsRun) leavesToLiveRun(e host.Evidence) bool {
	lastRun := r.last.Ran
	if lastRun.IsZero() {
		lastRun = r.Now()
	}
	return r.backfilling() && !isBefore(e, lastRun.Add(-day))
}

func isBefore(e host.Evidence, t time.Time) bool { return e.Time.Before(t) && e.Analysed.Before(t) }
