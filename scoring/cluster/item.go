package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/indicator"
	"malrisk/scoring/ml/folds"
)

// Item is what clustering keeps of one analysis.
type Item struct {
	// ID names the analysis, and Subject the file.
	ID, Subject string
	Seen        time.Time
	// Symbols are the first occurrence of each call and of each value acted on.
	Symbols []Symbol
	// Indicators are sorted, and without common infrastructure.
	Indicators []string

	// The rest is for the caller to fill in.
	Family string
	MRI    float64
	Hosts  []string
}

// NewItem reduces a sample, of which it keeps no part but texts.
func NewItem(sample *scoring.Sample, settings Settings) Item {
	found := sample.Indicators
	indicators := slices.DeleteFunc(slices.Concat(found.IPs, found.Domains, found.URLs), func(text string) bool {
		return indicator.Common(text) || slices.Contains(sample.Run.Guest.Addresses, indicator.Host(text))
	})
	return Item{
		ID: sample.ID, Subject: sample.Subject(), Seen: sample.Time(),
		Symbols: symbolsOf(sample.Behavior, settings.Events), Indicators: scoring.Distinct(indicators),
	}
}

// Contacted reports whether a sample reached an address, or a domain or one of its subdomains. The
// target may be written with "[.]" for its dots.
func Contacted(sample *scoring.Sample, target string) bool {
	found, host := sample.Indicators, indicator.Host(strings.ReplaceAll(target, "[.]", "."))
	return slices.ContainsFunc(slices.Concat(found.IPs, found.Domains, found.URLs), func(text string) bool {
		return strings.HasSuffix("."+indicator.Host(text), "."+host)
	})
}

// canonical returns the places of items in an order that does not depend on the one given.
func canonical(items []Item) []int {
	order := folds.UpTo(len(items))
	slices.SortFunc(order, func(i, j int) int {
		a, b := &items[i], &items[j]
		if order := cmp.Or(strings.Compare(a.Subject, b.Subject), strings.Compare(a.ID, b.ID)); order != 0 {
			return order
		}
		return cmp.Or(slices.Compare(a.Symbols, b.Symbols), slices.Compare(a.Indicators, b.Indicators))
	})
	return order
}
