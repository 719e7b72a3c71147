package main

import (
	"fmt"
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

func runCluster(t *testing.T, input, flags string) outcome {
	return malrisk(t, append([]string{"cluster", tempFiles(t, "input.ndjson", input)}, strings.Fields(flags)...)...)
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
		rows := decoded[[]struct{ ID, Cluster, Medoid, Family string }](t, runCluster(t, test.input, test.flags+" --format json").want(t, 0))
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
	got := runCluster(t, clusterReports("203.0.113.1 8.8.8.8", "203.0.113.1 8.8.8.8"), "--by network --summary").want(t, 0, "203.0.113.1 (2)")
	if strings.Contains(got.stdout, "8.8.8.8") {
		t.Error(got.stdout)
	}
}

func TestClusterGoesOnAfterABadLine(t *testing.T) {
	runCluster(t, clusterTraces+"{broken\n", "--format csv").want(t, exitFailure, "b2,", "input.ndjson")
}

func TestClusterRefusesBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"--by colour": "behavior or network", "--k -1": "k is -1", "--eps 1": "eps is 1", "--eps NaN": "eps is NaN",
		"--min-points 0": "min_points is 0", "--cost insert=x": "not a number", "--cost files=2": "file-write",
		"--contacted=": "needs a value",
	} {
		runCluster(t, clusterTraces, flags).want(t, exitUsage, want)
	}
}
