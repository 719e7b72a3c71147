package sandbox

import (
	"math"
	"strconv"
	"strings"
	"time"
)

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700"}

// parseTime reads epoch seconds or an ISO time, with a space or a T. It returns the zero time for
// anything else, and for years that an index cannot hold. Milliseconds are all that one keeps.
func parseTime(text string, zone *time.Location) time.Time {
	var parsed time.Time
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 && seconds < maxNumber {
		parsed = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	}
	for _, layout := range timeLayouts {
		if iso, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			parsed = iso
		}
	}
	if parsed = parsed.UTC(); parsed.Year() < 1970 || parsed.Year() > 9999 {
		return time.Time{}
	}
	return parsed.Truncate(time.Millisecond)
}
