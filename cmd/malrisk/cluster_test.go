package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const clusterTraces = `{"id":"a1","label":"leak","calls":["A","B","C","D","E","F"]}
{"id":"a2","label":"leak","calls":["A","B","B","C","D","E","F","A"]}
{"id":"b1","calls":["G","H","I"]}
{"id":"b2","calls":["G","H","I"]}
{"id":"odd","calls":["X","Y","Z"]}
{"id":"idle","calls":[]}
`

// clusterReports has a report for each list of addresses, named u0, u1 and so on.
func clusterReports(contacts ...string) (reports string) {
	for i, hosts := range contacts {
		reports += fmt.Sprintf(`{"info":{"id":%d,"version":"2.0.7"},"target":{"category":"url","url":"u%[1]d"},"network":{"hosts":["%s"]}}`+"\n",
			i, strings.ReplaceAll(hosts, " ", `","`))
	}
	return reports
}

func runCluster(t *testing.T, input, flags string) (status int, stdout, stderr string) {
	path := filepath.Join(t.TempDir(), "input.ndjson")
	if err := os.WriteFile(path, []byte(input), 0o600); err != nil {
		t.Fatal(err)
	}
	var out, messages bytes.Buffer
	status = execute(t.Context(), append([]string{"cluster", path}, strings.Fields(flags)...), &out, &messages)
	return status, out.String(), messages.String()
}

func TestClusterGivesEachSampleItsMedoid(t *testing.T) {
	reports := clusterReports("203.0.113.1 8.8.8.8", "203.0.113.1", "203.0.113.2 8.8.8.8", "8.8.8.8")
	for _, test := range []struct {
		input, flags string
		want         map[string]string
	}{
		{clusterTraces, "", map[string]string{"a1": "a1", "a2": "a1", "b1": "b1", "b2": "b1", "odd": "", "idle": ""}},
		{clusterTraces, "--k 64", map[string]string{"a1": "a1", "a2": "a1", "b1": "b1", "b2": "b1", "odd": "odd", "idle": ""}},
		{reports, "--by network", map[string]string{"u0": "u0", "u1": "u0", "u2": "u2", "u3": ""}},
		{reports, "--by network --min-points 2", map[string]string{"u0": "u0", "u1": "u0", "u2": "", "u3": ""}},
		{reports, "--contacted 203.0.113[.]1", map[string]string{"u0": "u0", "u1": "u0"}},
		{reports, "--contacted nobody.example", map[string]string{}},
	} {
		status, stdout, stderr := runCluster(t, test.input, test.flags+" --format json")
		var rows []struct{ ID, Cluster, Medoid, Family string }
		if err := json.Unmarshal([]byte(stdout), &rows); status != 0 || err != nil {
			t.Fatalf("%s: status %d, %v: %s", test.flags, status, err, stderr)
		}
		got := map[string]string{}
		for _, row := range rows {
			if got[row.ID] = row.Medoid; (row.Cluster == "") != (row.Medoid == "") || row.Family != "" {
				t.Errorf("%s: %+v", test.flags, row)
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", test.flags, diff)
		}
	}
}

func TestClusterSummaryNamesSharedIndicators(t *testing.T) {
	_, stdout, _ := runCluster(t, clusterReports("203.0.113.1 8.8.8.8", "203.0.113.1 8.8.8.8"), "--by network --summary")
	if !strings.Contains(stdout, "203.0.113.1 (2)") || strings.Contains(stdout, "8.8.8.8") {
		t.Error(stdout)
	}
}

func TestClusterGoesOnAfterABadLine(t *testing.T) {
	status, stdout, stderr := runCluster(t, clusterTraces+"{broken\n", "--format csv")
	if status != exitFailure || !strings.Contains(stdout, "b2,") || !strings.Contains(stderr, "input.ndjson") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestClusterRefusesBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"--by colour": "behavior or network", "--k -1": "k is -1", "--eps 1": "eps is 1", "--eps NaN": "eps is NaN",
		"--min-points 0": "min_points is 0", "--cost insert=x": "not a number", "--cost files=2": "file-write",
		"--contacted=": "needs an address",
	} {
		if status, _, stderr := runCluster(t, clusterTraces, flags); status != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %s", flags, status, stderr)
		}
	}
}
