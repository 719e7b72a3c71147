package monitor

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/job"
	"malrisk/connector/schedule"
)

// watched is a monitor of a connector that scores every minute, with a clock that the test moves.
type watched struct {
	*Monitor
	runner job.Runner
	clock  time.Time
}

func watch(t *testing.T) *watched {
	times, err := schedule.Parse("@every 1m")
	if err != nil {
		t.Fatal(err)
	}
	w := &watched{Monitor: New(times, "1.2.3"), clock: time.Unix(1_800_000_000, 0)}
	w.now = func() time.Time { return w.clock }
	w.Follow(&w.runner)
	return w
}

func (w *watched) ran(run document.RunInfo) {
	record := &document.Run{}
	record.Malrisk.Run, record.Event.End, record.Event.Duration = run, w.clock, 1500*time.Millisecond
	w.runner.Observe(record)
}

func (w *watched) get(path string) (status int, body string) {
	answer := httptest.NewRecorder()
	w.routes().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer.Code, answer.Body.String()
}

func TestHealthGoesByTheAgeOfTheLastSuccess(t *testing.T) {
	w := watch(t)
	advance, _ := w.runner.Progress("collect", 1000)
	for i, step := range []struct {
		minutes time.Duration
		job     string
		status  document.RunStatus
		want    int
		reason  string
	}{
		{0, "", "", 503, "no round has succeeded yet"},
		{1, "collect", document.RunFailed, 503, "collect has been failing"},
		{1, "collect", document.RunOK, 503, "no round has succeeded yet"},
		{60, "progress", "", 200, "catching up"},
		{1, "score", document.RunOK, 200, "on schedule"},
		{9, "", "", 200, "on schedule"},
		{2, "", "", 503, "overdue"},
		{0, "progress", "", 200, "catching up"},
		{0, "hosts", document.RunOK, 503, "overdue"},
		{1, "score", document.RunPartial, 200, "on schedule"},
		{1, "retrain", document.RunFailed, 200, "on schedule"},
		{8, "retrain", document.RunFailed, 200, "on schedule"},
		{3, "score", document.RunOK, 503, "retrain has been failing"},
		{0, "progress", "", 503, "retrain has been failing"},
		{1, "retrain", document.RunOK, 200, "on schedule"},
	} {
		w.clock = w.clock.Add(step.minutes * time.Minute)
		if step.job == "progress" {
			advance(1)
		} else if step.job != "" {
			w.ran(document.RunInfo{Job: step.job, Status: step.status})
		}
		if status, body := w.get("/healthz"); status != step.want || !strings.Contains(body, step.reason) {
			t.Errorf("step %d: %d %s, want %d %s", i, status, body, step.want, step.reason)
		}
	}
}

func TestMetricsAddUpTheRuns(t *testing.T) {
	w := watch(t)
	w.ran(document.RunInfo{Job: "score", Status: document.RunOK, Read: 5, Written: 4, Skipped: 1, LagSeconds: new(int64(42))})
	w.ran(document.RunInfo{Job: "score", Status: document.RunOK, Read: 2})
	w.clock = w.clock.Add(time.Hour)
	w.ran(document.RunInfo{Job: "score", Status: document.RunStopped})
	_, body := w.get("/metrics")
	for _, line := range []string{
		`malrisk_build_info{version="1.2.3"} 1`,
		`malrisk_healthy 0`,
		`malrisk_job_runs_total{job_name="score",status="ok"} 2`,
		`malrisk_job_runs_total{job_name="score",status="failed"} 0`,
		`malrisk_job_items_total{job_name="score",outcome="read"} 7`,
		`malrisk_job_last_success_timestamp_seconds{job_name="score"} 1.8e+09`,
		`malrisk_job_duration_seconds{job_name="score"} 1.5`,
		`malrisk_job_lag_seconds{job_name="score"} 42`,
	} {
		if !strings.Contains(body, "\n"+line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
}

func TestAPortAloneIsOnLoopback(t *testing.T) {
	for setting, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "0.0.0.0:9464": "0.0.0.0:9464", "[::1]:9464": "[::1]:9464",
		"localhost": "", "true": "", "70000": "", "localhost:": "", "http://localhost:9464": "",
	} {
		if got, err := Address(setting); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", setting, got, err, want)
		}
	}
}
