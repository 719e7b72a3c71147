package estate

import (
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

// loudHostsPerSample is how many hosts one sample pages for in a run. The sample's result has them all.
const loudHostsPerSample = 10

// combined is the cause of a level that a sighting reaches only with other evidence.
const combined = "combined"

// pages is what a run has raised so far.
type pages struct {
	// byCause is keyed by host and cause.
	byCause  map[[2]string]bool
	bySample map[string]int
}

// allow reports whether a finding may be loud, and counts it.
func (p *pages) allow(hostName string, e host.Evidence) bool {
	key := [2]string{hostName, e.Cause}
	if p.byCause[key] {
		return false
	}
	p.byCause[key] = true
	p.bySample[e.Sample]++
	return e.Sample == "" || p.bySample[e.Sample] <= loudHostsPerSample
}

// findings gives one for the strongest evidence, and one for a sighting that reaches the level by itself.
func (r *hostsRun) findings(doc *document.Host, paged *pages) (findings []*document.Finding) {
	least, evidence := r.Settings.Findings.MinLevel, doc.Malrisk.Evidence
	sighting := slices.IndexFunc(evidence, func(e host.Evidence) bool { return e.Kind == host.Sighted })
	freshFrom := document.FreshFrom(r.last.Ran, r.Now())
	for i, e := range evidence {
		enough := scoring.LevelOf(e.Points).AtLeast(least)
		if !doc.Malrisk.Level.AtLeast(least) || i > 0 && (i != sighting || !enough) || r.leavesToLiveRun(e) {
			continue
		}
		if i == sighting && !enough {
			e.Kind = combined
		}
		silent := r.backfilling() || isBefore(e, freshFrom) || !paged.allow(doc.Host.Name, e)
		findings = append(findings, document.NewHostFinding(doc, e, r.Settings.Learning.Period.PeriodOf(doc.Timestamp), silent))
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
