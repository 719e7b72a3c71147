package config

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Retention gives the days for which each kind of index is kept; 0 is for ever.
type Retention map[string]int

// IsSet reports whether anything is ever deleted.
func (r Retention) IsSet() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r)), func(days int) bool { return days > 0 })
}

func (r Retention) validate(learning Learning) error {
	const century = 36_500
	for kind, days := range r {
		if days < 0 || days > century {
			return fmt.Errorf("retention.%s must be a number of days, or 0 to keep everything", kind)
		}
	}
	// From a January on, no run of months is longer than this one by more than two days.
	first := learning.Period.PeriodOf(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))
	needed := int(first.Add(learning.History+1).Start.Sub(first.Start).Hours()/24) + 2
	if days := r["digests"]; days > 0 && days < needed {
		return fmt.Errorf("retention.digests must be at least %d days, or models would learn from less than learning.history", needed)
	}
	return nil
}
