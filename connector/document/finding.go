package document

import (
	"time"

	"malrisk/scoring"
	"malrisk/scoring/host"
)

// Finding is what alert rules read. Its id is its subject and level, so it can be raised only once.
type Finding struct {
	Header
	Target
	Host    Machine     `json:"host,omitzero"`
	Threat  Threat      `json:"threat,omitzero"`
	Malrisk FindingInfo `json:"malrisk"`
}

// FindingInfo is what ECS has no field for.
type FindingInfo struct {
	Format int `json:"format"`
	// ID is the subject: a hash, a host or a cluster.
	ID       string        `json:"id"`
	Level    scoring.Level `json:"level"`
	Family   string        `json:"family,omitempty"`
	Category struct {
		Name string `json:"name"`
	} `json:"category,omitzero"`
	Finding Raised `json:"finding"`
}

// Raised says what a finding is about, and whether it may page anyone.
type Raised struct {
	Kind   string `json:"kind"`
	Cause  string `json:"cause,omitempty"`
	Silent bool   `json:"silent"`
}

// NewFinding returns the finding that a result's level amounts to.
func NewFinding(result *Sample, silent bool) *Finding {
	info, event := &result.Malrisk, &result.Event
	finding := &Finding{
		Header: NewHeader("findings", scoring.ID("sample", info.ID, string(info.Level)), result.Timestamp),
		Target: result.Target, Threat: result.Threat,
		Malrisk: FindingInfo{Format: Format, ID: info.ID, Level: info.Level, Family: info.Family, Finding: Raised{Kind: "sample", Silent: silent}},
	}
	finding.Malrisk.Category.Name = info.Category.Name
	finding.Event.RiskScore, finding.Event.RiskScoreNorm, finding.Event.Severity = event.RiskScore, event.RiskScoreNorm, event.Severity
	finding.Event.Reason, finding.Event.URL = event.Reason, event.URL
	return finding
}

// NewHostFinding returns the finding for one cause of a host's level. There is one a period.
func NewHostFinding(result *Host, cause host.Evidence, period scoring.Period, silent bool) *Finding {
	name, level := result.Host.Name, result.Malrisk.Level
	finding := &Finding{
		Header: NewHeader("findings", scoring.ID("host", name, string(level), string(cause.Kind), cause.Cause, period.String()), cause.Time),
		Host:   result.Host, Threat: result.Threat,
		Malrisk: FindingInfo{Format: Format, ID: name, Level: level, Finding: Raised{Kind: "host", Cause: string(cause.Kind), Silent: silent}},
	}
	finding.Event.RiskScoreNorm, finding.Event.Severity, finding.Event.Reason = result.Event.RiskScoreNorm, result.Event.Severity, result.Event.Reason
	if len(cause.Sample) == sha256Digits {
		finding.File.Hash.SHA256 = cause.Sample
	}
	return finding
}

const sha256Digits = 64

// FreshFrom returns the time before which an analysis or event is history, and its finding silent.
// That is a day before a job's first run. Later it is a week before the job's last whole run, so
// that downtime silences nothing; reports can be indexed days after they end.
func FreshFrom(lastRun, now time.Time) time.Time {
	if lastRun.IsZero() {
		return now.Add(-24 * time.Hour)
	}
	return lastRun.Add(-7 * 24 * time.Hour)
}
