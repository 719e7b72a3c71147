package schedule

import (
	"testing"
	"time"
)

func TestLongestSilence(t *testing.T) {
	for expression, want := range map[string]time.Duration{
		"@every 1m":      10 * time.Minute,
		"10 0 * * *":     25 * time.Hour,
		"* 9-16 * * 1-5": 64*time.Hour + 10*time.Minute,
		"@monthly":       (31*24 + 1) * time.Hour,
	} {
		times, err := Parse(expression)
		if err != nil || times.LongestSilence() != want {
			t.Errorf("%s: %v, %v, want %v", expression, times.LongestSilence(), err, want)
		}
	}
}
