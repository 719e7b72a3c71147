package sandbox

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"malrisk/scoring"
	"malrisk/scoring/activity"
)

const (
	// maxValue is how much of a value the rules see: a Windows command line's limit.
	maxValue = 32 << 10
	// keptValue is how much of it a digest keeps.
	keptValue = 160
	// keptPerKind is how many summary entries of one kind a digest keeps.
	keptPerKind = 100
	// maxAPIs is far above any monitor's hooks or any trace's vocabulary.
	maxAPIs = 100_000
	// maxHooked is above the number of APIs that any monitor hooks.
	maxHooked = 2000
	// maxArguments is above the number that any API has.
	maxArguments = 100
)

// behavior shows a report's calls and summary to the rules, and keeps a bounded part of them.
type behavior struct {
	rules   *activity.Rules
	matcher *activity.Matcher
	// apis is keyed by the name as written, to spare each call a change of case.
	apis map[string]*api
	// latest spares a run of one call the lookups.
	latest  *api
	events  []scoring.Event
	summary map[scoring.Kind]map[string]bool
	active  bool
	// These are used again for each call.
	arguments   []scoring.Field
	name, value []byte
}

func newBehavior(rules *activity.Rules) *behavior {
	return &behavior{rules: rules, matcher: rules.NewMatcher(), apis: map[string]*api{}, summary: map[scoring.Kind]map[string]bool{}}
}

// eventValue is in lower case, with a replacement mark for bytes that are not UTF-8.
func eventValue(raw []byte) string { return string(bytes.ToLower(raw)) }

func (b *behavior) call(called *api, arguments []scoring.Field, times int) {
	if called.name == "" {
		return
	}
	called.called = min(called.called+times, maxNumber)
	value := b.match(called, arguments)
	if len(b.events) >= scoring.MaxEvents {
		return
	}
	value = scoring.Shorten(value, keptValue)
	if last := len(b.events) - 1; last < 0 || b.events[last].API != called.name || b.events[last].Value != value {
		b.events = append(b.events, scoring.Event{Kind: called.kind, API: called.name, Value: value})
	}
}

// match shows a call to the rules, and returns what it acted on.
func (b *behavior) match(called *api, arguments []scoring.Field) (value string) {
	if len(arguments) == 0 && called.seenBare {
		b.matcher.Again(called.bareMatch)
		return ""
	}
	event := scoring.Event{Kind: called.kind, API: called.name, Fields: arguments}
	event.Value = called.valueOf(&event)
	if strongest := b.matcher.Call(&event); len(arguments) == 0 {
		called.seenBare, called.bareMatch = true, strongest
	}
	if event.Kind == scoring.FileRename {
		b.renamed(renamedFrom.valueOf(&event), event.Value)
	}
	return event.Value
}

// renamed counts a file that lost its extension as deleted: what it was is gone.
func (b *behavior) renamed(from, to string) {
	if path.Ext(from) != path.Ext(to) {
		b.matcher.Event(&scoring.Event{Kind: scoring.FileDelete, Value: from})
	}
}

func (b *behavior) summarised(kind scoring.Kind, raw []byte) {
	event := scoring.Event{Kind: kind, Value: eventValue(raw)}
	b.matcher.Event(&event)
	if b.summary[kind] == nil {
		b.summary[kind] = map[string]bool{}
	}
	if event.Value != "" && len(b.summary[kind]) < keptPerKind {
		b.summary[kind][scoring.Shorten(event.Value, keptValue)] = true
	}
}

func (b *behavior) finish(sample *scoring.Sample) {
	kept := scoring.Behavior{Events: b.events, Counts: map[string]int{}}
	for _, known := range b.apis {
		// Cuckoo gives both the calls and their counts.
		if count := max(known.called, known.tallied); count > 0 && known.name != "" {
			kept.Counts[known.name] += count
			b.matcher.Token(known.name)
		}
	}
	for _, kind := range scoring.Kinds {
		for _, value := range slices.Sorted(maps.Keys(b.summary[kind])) {
			kept.Summary = append(kept.Summary, scoring.Event{Kind: kind, Value: value})
		}
	}
	sample.Behavior, sample.Evidence = kept, b.matcher.Evidence()
	sample.Active = b.active || len(kept.Counts) > 0
}
