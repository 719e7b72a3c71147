package schedule

import (
	"testing"
	"time"
)

func TestDeadlineFollowsTheSchedule(t *testing.T) {
	friday := time.Date(2026, 3, 6, 17, 0, 0, 0, time.UTC)
	for expression, want := range map[string]time.Duration{
		"@every 1m":      10 * time.Minute,
		"@daily":         8 * time.Hour,
		"0 9-17 * * 1-5": 65 * time.Hour,
	} {
		times, err := Parse(expression)
		if err != nil {
			t.Fatal(err)
		}
		if got := times.Deadline(friday.In(time.FixedZone("", 5*3600))).Sub(friday); got != want {
			t.Errorf("%s: silent after %s, want %s", expression, got, want)
		}
	}
}
