package scoring

import (
	"slices"
	"strings"
)

// Shorten cuts text to at most limit bytes of valid UTF-8. Reports are written by attackers, so
// nothing is kept from one at its own length.
func Shorten(text string, limit int) string {
	if len(text) > limit {
		text = strings.Clone(text[:limit])
	}
	return strings.ToValidUTF8(text, "")
}

// Distinct returns the non-empty texts, sorted and without repeats.
func Distinct(texts []string) []string {
	return slices.Compact(slices.Sorted(func(yield func(string) bool) {
		for _, text := range texts {
			if text != "" && !yield(text) {
				return
			}
		}
	}))
}
