package cluster_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"malrisk/scoring"
	"malrisk/scoring/cluster"
)

func bothWays(t *testing.T, test func(*testing.T, cluster.By)) {
	for _, by := range []cluster.By{cluster.Behavior, cluster.Network} {
		t.Run(string(by), func(t *testing.T) { test(t, by) })
	}
}

func stored(t *testing.T, m *cluster.Model) (loaded *cluster.Model) {
	encoded, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(encoded, &loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestCampaignsAreFoundInAnyOrder(t *testing.T) {
	bothWays(t, func(t *testing.T, by cluster.By) {
		items := campaigns(0, 20, 10, 5)
		m, assignments := build(t, by, items, cluster.Defaults(), nil)
		if len(m.Clusters) != 3 || purity(m, items, assignments) != 1 || recall(m, items, assignments) != 1 {
			t.Fatalf("%+v", m.Summarize(items, assignments))
		}
		slices.Reverse(items)
		again, reversed := build(t, by, items, cluster.Defaults(), nil)
		slices.Reverse(reversed)
		if diff := cmp.Diff(m, again) + cmp.Diff(assignments, reversed); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSmallCampaignsAreFoundInALargePeriod(t *testing.T) {
	items := campaigns(0, slices.Concat(slices.Repeat([]int{3}, 50), slices.Repeat([]int{1}, 2500))...)
	m, assignments := build(t, cluster.Behavior, items, cluster.Defaults(), nil)
	if got := recall(m, items, assignments); got < 0.85 {
		t.Errorf("recall %.2f", got)
	}
}

func TestNewSamplesJoinAStoredModelOrAreNovel(t *testing.T) {
	bothWays(t, func(t *testing.T, by cluster.By) {
		m, assignments := build(t, by, campaigns(0, 10, 10, 10), cluster.Defaults(), nil)
		assigner := stored(t, m).Assigner()
		if got := assigner.Assign(generated(1, 100)); got.Cluster != assignments[10].Cluster || got.Family != letters(1) || got.Novel {
			t.Errorf("a known campaign: %+v", got)
		}
		if got := assigner.Assign(generated(9, 101)); got != (cluster.Assignment{Novel: true}) {
			t.Errorf("a new campaign: %+v", got)
		}
		if got := assigner.Assign(cluster.Item{}); got != (cluster.Assignment{}) {
			t.Errorf("an empty analysis: %+v", got)
		}
	})
}

func TestClustersKeepTheirIDsWhenAllMembersChange(t *testing.T) {
	bothWays(t, func(t *testing.T, by cluster.By) {
		before, _ := build(t, by, campaigns(0, 12, 8, 6), cluster.Defaults(), nil)
		after, _ := build(t, by, campaigns(1000, 8, 12, 0, 6), cluster.Defaults(), stored(t, before))
		for i, old := range []cluster.Cluster{before.Clusters[1], before.Clusters[0]} {
			if c := after.Clusters[i]; c.ID != old.ID || c.New || !c.FirstSeen.Equal(old.FirstSeen) {
				t.Errorf("%s of %s became %s of %s", old.ID, old.FirstSeen, c.ID, c.FirstSeen)
			}
		}
		if c := after.Clusters[2]; !c.New || c.ID == before.Clusters[2].ID {
			t.Errorf("the new campaign is %s, new %v", c.ID, c.New)
		}
	})
}

func TestASplitClusterPassesItsIDToOnePartAndNoneIsNew(t *testing.T) {
	items, settings := campaigns(0, 12, 12), cluster.Defaults()
	before, _ := build(t, cluster.Behavior, items, settings, nil)
	settings.K = 6
	after, _ := build(t, cluster.Behavior, items, settings, before)
	ids := map[string]bool{}
	for _, c := range after.Clusters {
		ids[c.ID] = !c.New
	}
	if len(ids) != 6 || !ids[before.Clusters[0].ID] || !ids[before.Clusters[1].ID] || slices.ContainsFunc(after.Clusters, func(c cluster.Cluster) bool { return c.New }) {
		t.Errorf("continued: %v", ids)
	}
}

func TestAWidespreadIndicatorLinksOnlyRelatedSamples(t *testing.T) {
	for name, test := range map[string]struct {
		items []cluster.Item
		want  int
	}{"one campaign": {campaigns(0, 20), 1}, "unrelated": {campaigns(0, 4, 4, 4, 4, 4), 0}} {
		for _, labelled := range []bool{true, false} {
			for i := range test.items {
				if test.items[i].Indicators = []string{"hub.example"}; !labelled {
					test.items[i].Family = ""
				}
			}
			if m, _ := build(t, cluster.Network, test.items, cluster.Defaults(), nil); len(m.Clusters) != test.want {
				t.Errorf("%s, labelled %v: %d clusters", name, labelled, len(m.Clusters))
			}
		}
	}
}

func TestSummaryCountsEachFileOnce(t *testing.T) {
	both := []string{"a.example", "b.example"}
	items := []cluster.Item{
		{ID: "1", Subject: "x", Family: "zbot", MRI: 3, Hosts: []string{"pc2"}, Seen: start.Add(time.Hour), Indicators: both},
		{ID: "2", Subject: "x", Family: "zbot", MRI: 9, Hosts: []string{"pc1", "pc2"}, Seen: start, Indicators: both},
		{ID: "3", Subject: "y", Family: "locky", Indicators: both[:1]},
		{ID: "4", Subject: "z", Indicators: both[:1]},
		{ID: "5", Subject: "x", Indicators: both},
	}
	m, assignments := build(t, cluster.Network, items, cluster.Defaults(), nil)
	want := []cluster.Summary{{
		ID: m.Clusters[0].ID, New: true, Medoid: "x", Size: 3, Members: []string{"x", "y", "z"},
		Families: []cluster.Count{{"locky", 1}, {"zbot", 1}}, Indicators: []cluster.Count{{"a.example", 3}},
		HighestMRI: 9, Hosts: []string{"pc1", "pc2"}, FirstSeen: start,
	}}
	if diff := cmp.Diff(want, m.Summarize(items, assignments)); diff != "" {
		t.Error(diff)
	}
}

func TestNeighborsAreOtherFilesOfTheCampaign(t *testing.T) {
	bothWays(t, func(t *testing.T, by cluster.By) {
		items := campaigns(0, 4, 4, 4)
		neighbors, err := cluster.Neighbors(by, items[0], append(items, items...), cluster.Defaults(), 3)
		var subjects []string
		for _, neighbor := range neighbors {
			subjects = append(subjects, neighbor.Subject)
		}
		if slices.Sort(subjects); err != nil || strings.Join(subjects, "") != "123" || neighbors[0].Distance > neighbors[2].Distance {
			t.Errorf("%v, %v", subjects, err)
		}
	})
}

func TestLayoutKeepsClustersApart(t *testing.T) {
	bothWays(t, func(t *testing.T, by cluster.By) {
		for _, count := range []int{0, 1, 2, 20} {
			m, _ := build(t, by, campaigns(0, slices.Repeat([]int{4}, count)...), cluster.Defaults(), nil)
			positions := m.Layout()
			if len(positions) != len(m.Clusters) || len(positions) < count {
				t.Errorf("%d positions for %d campaigns", len(positions), count)
			}
			for i, p := range positions {
				crowded := slices.ContainsFunc(positions[:i], func(q cluster.Position) bool { return math.Hypot(p.X-q.X, p.Y-q.Y) < 0.03 })
				if inside := min(p.X, p.Y) >= 0 && max(p.X, p.Y) <= 1; crowded || !inside {
					t.Errorf("%d campaigns: %+v", count, p)
				}
			}
		}
	})
}

func TestCostsChangeTheDistance(t *testing.T) {
	item := func(subject string, events ...scoring.Event) cluster.Item {
		return cluster.NewItem(&scoring.Sample{ID: subject, Behavior: scoring.Behavior{Events: events}}, cluster.Defaults())
	}
	sleep, write := scoring.Event{API: "sleep"}, scoring.Event{Kind: scoring.FileWrite, API: "write", Value: "a1.tmp"}
	query := item("query", sleep, scoring.Event{Kind: scoring.FileWrite, API: "write", Value: "a22.tmp"}, sleep)
	others := []cluster.Item{item("longer", sleep, write, scoring.Event{API: "exit"})}
	// Kept: sleep 1, write 1 and its value 0.5, on each side. Deleted: exit 1.
	for name, want := range map[string]float64{
		"substitute": 1.0 / 6, "delete": 3.0 / 13, "insert": 1.0 / 11, "value": 1.0 / 11, "file-write": 1.0 / 12, "other": 3.0 / 12,
	} {
		settings := cluster.Defaults()
		settings.Costs.Set("rarity", 0)
		settings.Costs.Set(name, 3)
		if got, err := cluster.Neighbors(cluster.Behavior, query, others, settings, 1); err != nil || math.Abs(got[0].Distance-want) > 1e-9 {
			t.Errorf("%s at 3: %+v, %v; want %v", name, got, err, want)
		}
	}
}

func TestSubstitutionWorksOnFewSamplesAndIsRefusedOnMany(t *testing.T) {
	settings := cluster.Defaults()
	settings.Costs.Substitute = 1
	if m, _ := build(t, cluster.Behavior, campaigns(0, 5, 5), settings, nil); len(m.Clusters) != 2 {
		t.Errorf("%d clusters", len(m.Clusters))
	}
	if _, _, err := cluster.Build(cluster.Behavior, varied(4000), settings, nil); err == nil || !strings.Contains(err.Error(), "raise it to 2") {
		t.Errorf("error %v", err)
	}
}

func TestTheGuestAndCommonInfrastructureAreLeftOut(t *testing.T) {
	sample := &scoring.Sample{
		Run: scoring.Run{Guest: scoring.Guest{Addresses: []string{"198.51.100.9"}}},
		Indicators: scoring.Indicators{
			IPs: []string{"198.51.100.9", "8.8.8.8"}, URLs: []string{"http://198.51.100.9/", "http://c2.bad.example:81/gate"},
		},
	}
	if got := cluster.NewItem(sample, cluster.Defaults()).Indicators; !slices.Equal(got, sample.Indicators.URLs[1:]) {
		t.Errorf("indicators %v", got)
	}
	for target, want := range map[string]bool{"8.8.8.8": true, "BAD[.]example": true, "ad.example": false, "gate": false} {
		if cluster.Contacted(sample, target) != want {
			t.Errorf("contacted %s is not %v", target, want)
		}
	}
}
