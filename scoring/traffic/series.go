package traffic

import (
	"cmp"
	"slices"
	"time"

	"malrisk/scoring"
)

// seriesKey names a flow that is reported again and again. Ids are reused, so the start is part of it.
type seriesKey struct {
	id     string
	start  int64
	sensor uint16
}

// series keeps, of a flow's running totals, the highest in each window.
type series struct {
	link  link
	start time.Time
	marks []mark
}

type mark struct {
	window int64
	totals totals
}

func (a *Aggregator) addReport(flow *scoring.Flow) {
	link := a.linkOf(flow)
	key := seriesKey{flow.Series, flow.Start.UnixMilli(), link.sensor}
	s := a.series[key]
	if s == nil {
		s = &series{link: link, start: flow.Start}
		a.series[key] = s
	}
	window, t := flow.Time.Truncate(Length).Unix(), totalsOf(flow)
	i, found := slices.BinarySearchFunc(s.marks, window, func(m mark, w int64) int { return cmp.Compare(m.window, w) })
	switch {
	case !found:
		s.marks = slices.Insert(s.marks, i, mark{window, t})
	case a.options.DeltaReports:
		s.marks[i].totals = s.marks[i].totals.plus(t)
	default:
		s.marks[i].totals = s.marks[i].totals.atLeast(t)
	}
}

// Unanchored returns the ids of the flows that began before the aggregator's first window and of
// which it has no earlier report, and the time when the oldest began. Without such a report all
// that a flow ever carried falls to one window.
func (a *Aggregator) Unanchored() (ids []string, since time.Time) {
	since = a.from
	for key, s := range a.series {
		if !s.start.IsZero() && s.start.Before(a.from) && s.marks[0].window >= a.from.Unix() {
			ids = append(ids, key.id)
			if s.start.Before(since) {
				since = s.start
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), since
}

func (a *Aggregator) settleSeries() {
	for key, s := range a.series {
		var before totals
		for i, m := range s.marks {
			at, gained := time.Unix(m.window, 0), m.totals
			if !a.options.DeltaReports {
				gained, before = m.totals.atLeast(before).minus(before), m.totals.atLeast(before)
			}
			var opened time.Time
			if i == 0 {
				opened = cmp.Or(s.start, at)
			}
			if !at.Before(a.from) {
				a.count(s.link, at, gained, opened)
			}
		}
		delete(a.series, key)
	}
}

func (t totals) plus(u totals) totals {
	return totals{t.bytes + u.bytes, t.sourceBytes + u.sourceBytes, t.packets + u.packets}
}

func (t totals) minus(u totals) totals {
	return totals{t.bytes - u.bytes, t.sourceBytes - u.sourceBytes, t.packets - u.packets}
}

func (t totals) atLeast(u totals) totals {
	return totals{max(t.bytes, u.bytes), max(t.sourceBytes, u.sourceBytes), max(t.packets, u.packets)}
}
