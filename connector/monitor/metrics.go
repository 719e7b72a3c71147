package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"malrisk/connector/document"
)

type metrics struct {
	registry             *prometheus.Registry
	runs, items          *prometheus.CounterVec
	succeeded, took, lag *prometheus.GaugeVec
}

func newMetrics(version string, healthy func() bool) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	gauge("malrisk_build_info", "Always 1.", "version").WithLabelValues(version).Set(1)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "malrisk_healthy", Help: "1 when /healthz answers 200."}, func() float64 {
		if healthy() {
			return 1
		}
		return 0
	})
	// Prometheus keeps the label "job" for the scrape.
	const job = "job_name"
	return &metrics{
		registry:  registry,
		runs:      counter("malrisk_job_runs_total", "Runs, by how they ended.", job, "status"),
		items:     counter("malrisk_job_items_total", "Items read, written, skipped or failed.", job, "outcome"),
		succeeded: gauge("malrisk_job_last_success_timestamp_seconds", "When the job last did its work.", job),
		took:      gauge("malrisk_job_duration_seconds", "How long the last run took.", job),
		lag:       gauge("malrisk_job_lag_seconds", "How old the newest item was when it was handled.", job),
	}
}

func (m *metrics) count(record *document.Run) {
	run := record.Malrisk.Run
	// increase() misses the first failure unless its series already exists.
	m.runs.WithLabelValues(run.Job, string(document.RunFailed))
	m.runs.WithLabelValues(run.Job, string(run.Status)).Inc()
	for outcome, items := range map[string]int{"read": run.Read, "written": run.Written, "skipped": run.Skipped, "failed": run.Failed} {
		m.items.WithLabelValues(run.Job, outcome).Add(float64(max(items, 0)))
	}
	m.took.WithLabelValues(run.Job).Set(record.Event.Duration.Seconds())
	if worked(run) {
		m.succeeded.WithLabelValues(run.Job).Set(float64(record.Event.End.Unix()))
	}
	if run.LagSeconds != nil {
		m.lag.WithLabelValues(run.Job).Set(float64(*run.LagSeconds))
	}
}
