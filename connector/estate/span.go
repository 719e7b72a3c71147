package estate

import (
	"maps"
	"slices"
	"time"

	"malrisk/connector/elastic"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

const day = 24 * time.Hour

func dayOf(t time.Time) time.Time { return scoring.Daily.PeriodOf(t).Start }

// span is a half-open stretch of time, with about how many documents it holds.
type span struct {
	from, to time.Time
	count    int
}

func (s span) query(queries ...elastic.Object) elastic.Object {
	bounds := elastic.Object{"gte": s.from.UnixMilli(), "lt": s.to.UnixMilli(), "format": "epoch_millis"}
	return elastic.All(append([]elastic.Object{elastic.Range("@timestamp", bounds)}, queries...)...)
}

func (s span) holds(t time.Time) bool { return !t.Before(s.from) && t.Before(s.to) }

// cut returns pieces of equal length, no shorter than a millisecond.
func (s span) cut(pieces int) (cuts []span) {
	millis := s.to.Sub(s.from).Milliseconds()
	n := max(1, min(int64(pieces), millis))
	at := func(i int64) time.Time { return s.from.Add(time.Duration(millis*i/n) * time.Millisecond) }
	for i := range n {
		cuts = append(cuts, span{at(i), at(i + 1), s.count / int(n)})
	}
	return cuts
}

// cutByDays returns pieces with no more than chunkSize documents each, unless one day has more.
func (s span) cutByDays(counts map[int64]int) []span {
	cuts := []span{{from: s.from, to: s.to}}
	for _, start := range slices.Sorted(maps.Keys(counts)) {
		if last := &cuts[len(cuts)-1]; last.count > 0 && last.count+counts[start] > chunkSize {
			last.to = wholeDay(start).from
			cuts = append(cuts, span{from: last.to, to: s.to})
		}
		cuts[len(cuts)-1].count += counts[start]
	}
	return cuts
}

// reach widens a span by all that is within a sighting's reach of it.
func (s span) reach() span {
	return span{from: s.from.Add(-host.Reach - day), to: s.to.Add(host.Reach + day)}
}

// daySet is a set of days, by their starts in epoch seconds.
type daySet map[int64]bool

func (d daySet) add(t time.Time) { d[dayOf(t).Unix()] = true }

// addAround adds the days whose journals can say which host an address was at a time.
func (d daySet) addAround(t time.Time) {
	d.add(t.Add(-day))
	d.add(t)
	d.add(t.Add(day))
}

func wholeDay(start int64) span {
	from := time.Unix(start, 0).UTC()
	return span{from: from, to: from.Add(day)}
}

// query has one clause for each run of days.
func (d daySet) query() elastic.Object {
	var runs []span
	for _, start := range slices.Sorted(maps.Keys(d)) {
		if next, last := wholeDay(start), len(runs)-1; last >= 0 && runs[last].to.Equal(next.from) {
			runs[last].to = next.to
		} else {
			runs = append(runs, next)
		}
	}
	var queries []elastic.Object
	for _, run := range runs {
		queries = append(queries, run.query())
	}
	return anyOf(queries)
}
