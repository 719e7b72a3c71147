package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"malrisk/connector/demo"
)

// officeFiles writes a report, and two days' events in which its sample runs.
func officeFiles(t *testing.T) (folder string) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	span := demo.Span{From: now.AddDate(0, 0, -10), To: now, Reports: 120, Seed: 1}
	var ran demo.Report
	for report := range demo.Reports(span) {
		if bytes.Contains(report.JSON, []byte(".docx.lockbit")) {
			ran = report
		}
	}
	var events []byte
	for event := range demo.Events(span, demo.Incidents{Ran: ran}) {
		events = fmt.Appendf(events, "%s\r\n", event)
	}
	folder = t.TempDir()
	for name, content := range map[string][]byte{"report.json": ran.JSON, "events.json": append([]byte("\ufeff"), events...)} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestTrafficAndHostsFromFiles(t *testing.T) {
	folder := officeFiles(t)
	events, report := filepath.Join(folder, "events.json"), filepath.Join(folder, "report.json")
	const traffic = "traffic --format csv --baseline-until 2026-03-04T06:00 "
	for _, test := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"hosts --format csv " + folder, 0, ",critical,desk-03,2026-03-02,", "understood"},
		{"hosts " + events, 0, "deletes shadow copies", ""},
		{"hosts " + report, exitFailure, "", "none of the files holds Beats events"},
		{traffic + "--anomalous " + events, 0, "2026-03-04T11:10:00Z,10.20.1.16,anomalous", " 5 anomalous"},
		{traffic + "--detector Cross_Entropy " + events, 0, "2026-03-04T06:00:00Z", " 0 anomalous"},
		{traffic + "--networks 192.0.2.0/24,2001:db8::/32 " + events, 0, "", "No host of the estate"},
		{traffic + folder, exitFailure, "10.20.1.16,anomalous", "report.json: no Beats events"},
		{traffic + "--detector magic " + events, exitUsage, "", "use combined"},
		{"traffic " + events, exitUsage, "", "baseline-until"},
	} {
		var stdout, stderr bytes.Buffer
		status := execute(t.Context(), strings.Fields(test.line), &stdout, &stderr)
		if status != test.status || !strings.Contains(stdout.String(), test.stdout) || !strings.Contains(stderr.String(), test.stderr) {
			t.Errorf("%s: status %d\n%.600s\n%s", test.line, status, &stdout, &stderr)
		}
	}
}

func TestHostsNamesABadFileWhenThereAreNoEvents(t *testing.T) {
	malrisk(t, "hosts", tempFiles(t, "bad.json", "{bad")).want(t, exitFailure, "bad.json: ", "none of the files holds Beats events")
}

func TestHostsNeedsNoTemporaryFolderForFiles(t *testing.T) {
	folder := officeFiles(t)
	t.Setenv("TMPDIR", filepath.Join(folder, "report.json"))
	malrisk(t, "hosts", folder).want(t, 0)
}
