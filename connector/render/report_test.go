package render

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"malrisk/connector/document"
	"malrisk/scoring"
)

func resultWith(category string, activities ...document.Activity) *document.Sample {
	result := &document.Sample{}
	result.Malrisk.Category.Name, result.Malrisk.Activities, result.Event.RiskScore = category, activities, new(1.0)
	return result
}

func TestHeatMapAveragesOverScoredAnalyses(t *testing.T) {
	unscorable := resultWith("worm")
	unscorable.Event.RiskScore = nil
	got := activitySection([]*document.Sample{
		resultWith("worm", document.Activity{Name: "propagation", Contribution: 2}), resultWith("worm"), unscorable,
		resultWith("backdoor", document.Activity{Name: "hooking", Contribution: 3.5}, document.Activity{Name: "propagation", Contribution: 0.5}),
	}).Heats[0]
	want := &heat{Corner: "category", Columns: []string{"hooking", "propagation"}, Rows: []heatRow{
		{"backdoor", "1", []heatCell{{"3.50", 7}, {"0.50", 1}}}, {"worm", "2", []heatCell{{}, {"1.00", 2}}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPartSplitsIntoObservedAndInferred(t *testing.T) {
	if got := activityParts([]document.Activity{{Contribution: 2, Evidence: 0.8, Observed: 0.2}})[0]; got.points != 2 || got.observed != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestTimelineWidensItsSlots(t *testing.T) {
	last := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	for days, want := range map[int]scoring.Cadence{30: scoring.Daily, 400: scoring.Weekly, 20_000: scoring.Monthly} {
		if slots := slotsOf(last.AddDate(0, 0, -days), last); len(slots) > 180 || slots[len(slots)-1] != want.PeriodOf(last) {
			t.Errorf("%d days: %v", days, slots)
		}
	}
}

func TestPagesWithoutRowsAreWhole(t *testing.T) {
	for _, results := range []Printable{Samples(nil), Hosts(nil), Traffic(nil)} {
		var page strings.Builder
		if err := results.Print(Output{Writer: &page, Format: HTML}); err != nil || !strings.HasSuffix(strings.TrimSpace(page.String()), "</html>") {
			t.Errorf("%T: %v", results, err)
		}
	}
}
