package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/cluster"
	"malrisk/scoring/ml/parallel"
)

var start = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// letters spells a number without digits, which values ignore.
func letters(n int) string {
	text := []byte(strconv.Itoa(n))
	for i := range text {
		text[i] += 'a' - '0'
	}
	return string(text)
}

// generated is one sample of a campaign: the campaign's events and servers with some of its own.
func generated(campaign, serial int) cluster.Item {
	shared, own := rand.New(rand.NewPCG(1, uint64(campaign))), rand.New(rand.NewPCG(2, uint64(serial)))
	event := func(random *rand.Rand) scoring.Event {
		call := int(math.Pow(400, random.Float64()))
		value := int(math.Pow(1e8, random.Float64()))
		return scoring.Event{Kind: scoring.Kinds[call%8], API: letters(call), Value: letters(value)}
	}
	sample := &scoring.Sample{ID: strconv.Itoa(serial), Run: scoring.Run{Ended: start.Add(time.Duration(serial) * time.Second)}}
	for range 100 + shared.IntN(400) {
		next := event(shared)
		if own.IntN(25) == 0 {
			next = event(own)
		}
		sample.Behavior.Events = append(sample.Behavior.Events, next)
	}
	sample.Indicators.IPs = []string{"8.8.8.8", "203.0.113.1"}
	for server := range 8 + shared.IntN(16) {
		if own.IntN(16) == 0 {
			server += 100 * serial
		}
		sample.Indicators.Domains = append(sample.Indicators.Domains, fmt.Sprintf("s%d.c%d.example", server, campaign))
	}
	item := cluster.NewItem(sample, cluster.Defaults())
	item.Family = letters(campaign)
	return item
}

// campaigns generates samples, numbered from first, for campaigns of the given sizes.
func campaigns(first int, sizes ...int) (items []cluster.Item) {
	for campaign, size := range sizes {
		for range size {
			items = append(items, generated(campaign, first+len(items)))
		}
	}
	return items
}

// varied has a few huge campaigns, many small ones, and a quarter of samples like no other.
func varied(n int) []cluster.Item {
	items := make([]cluster.Item, n)
	parallel.For(n, func(serial int) {
		campaign := int(math.Pow(float64(n)/40, rand.New(rand.NewPCG(3, uint64(serial))).Float64()))
		if serial%4 == 0 {
			campaign = n + serial
		}
		items[serial] = generated(campaign, serial)
	})
	return items
}

func build(t testing.TB, by cluster.By, items []cluster.Item, settings cluster.Settings, previous *cluster.Model) (*cluster.Model, []cluster.Assignment) {
	t.Helper()
	m, assignments, err := cluster.Build(by, items, settings, previous)
	if err != nil {
		t.Fatal(err)
	}
	return m, assignments
}

// BenchmarkBuild clusters a period and then the next, which also has ids to keep. "recall" is the
// share of the samples of campaigns of three or more that are in a cluster of the model.
func BenchmarkBuild(b *testing.B) {
	for _, n := range []int{5000, 51300} {
		items := varied(n)
		for _, by := range []cluster.By{cluster.Behavior, cluster.Network} {
			var previous *cluster.Model
			for _, period := range []string{"first", "next"} {
				b.Run(fmt.Sprintf("%d/%s/%s", n, by, period), func(b *testing.B) {
					var m *cluster.Model
					var assignments []cluster.Assignment
					for b.Loop() {
						m, assignments = build(b, by, items, cluster.Defaults(), previous)
					}
					previous = m
					b.ReportMetric(purity(m, items, assignments), "purity")
					b.ReportMetric(recall(m, items, assignments), "recall")
				})
			}
		}
	}
}

func recall(m *cluster.Model, items []cluster.Item, assignments []cluster.Assignment) float64 {
	sizes, grouped := map[string]int{}, map[string]bool{}
	for _, item := range items {
		sizes[item.Family]++
	}
	for _, c := range m.Clusters {
		grouped[c.ID] = c.Size > 1
	}
	found, wanted := 0, 0
	for i, item := range items {
		if sizes[item.Family] >= 3 {
			if wanted++; grouped[assignments[i].Cluster] {
				found++
			}
		}
	}
	return float64(found) / float64(wanted)
}
