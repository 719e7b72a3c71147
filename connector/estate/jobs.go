package estate

import (
	"context"
	"maps"
	"slices"
	"time"

	"malrisk/connector/config"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/activity"
	"malrisk/scoring/traffic"
)

// Jobs are the connector's traffic and hosts jobs.
type Jobs struct {
	Store    *store.Store
	Settings *config.Config
	Rules    *activity.Rules
	Now      func() time.Time
	// From and To, when set, make the jobs a backfill: they do that span again, changed or not, and
	// their findings are silent.
	From, To time.Time
}

func (j *Jobs) backfilling() bool { return !j.To.IsZero() }

// horizon returns the whole windows to look at. It counts back from the newest event, not from now,
// so that a stream that has stopped is still read to its end.
func (j *Jobs) horizon(ctx context.Context, c *cluster, query elastic.Object) (span, error) {
	if j.backfilling() {
		return span{from: j.From.Truncate(traffic.Length), to: j.To.Add(traffic.Length - 1).Truncate(traffic.Length)}, nil
	}
	// An agent whose clock is a little ahead should not have to wait for ours.
	to := j.Now().UTC().Truncate(traffic.Length).Add(2 * traffic.Length)
	newest, err := c.client.Newest(ctx, c.indices, span{from: time.Unix(0, 0), to: to}.query(query))
	if newest.IsZero() {
		newest = to
	}
	return span{from: newest.Add(-j.Settings.Events.History).Truncate(traffic.Length), to: to}, err
}

// ledger remembers how many documents each window had when it was read. Comparing counts finds
// late events whatever their timestamps say.
type ledger struct {
	store *store.Store
	key   string
	// read and found are by the window's start in epoch seconds.
	read, found map[int64]int
	stale       []int64
	saved       time.Time
	changed     bool
}

func ledgerKey(name string) string { return "checkpoint:" + name }

// openLedger finds the windows to read. A count that has fallen means that an old index was deleted,
// and reading that window again would lose what it had; unless the query itself changes between runs.
func (j *Jobs) openLedger(ctx context.Context, c *cluster, name string, horizon span, query elastic.Object, queryChanges bool) (l *ledger, err error) {
	l = &ledger{store: j.Store, key: ledgerKey(name), read: map[int64]int{}, saved: time.Now()}
	stored, err := store.Load[map[int64]int](ctx, j.Store, l.key)
	if err != nil {
		return nil, err
	}
	if l.found, err = c.client.Counts(ctx, c.indices, horizon.query(query), traffic.Length); err != nil {
		return nil, err
	}
	for window, count := range stored {
		if j.backfilling() || window >= horizon.from.Unix() && (!queryChanges || l.found[window] > 0) {
			l.read[window] = count
		}
		// The lower count is kept, or a late event would only bring it back to what it was.
		if found := l.found[window]; found < l.read[window] && !queryChanges && !j.backfilling() {
			l.read[window], l.changed = found, true
		}
	}
	for _, window := range slices.Sorted(maps.Keys(l.found)) {
		if count := l.found[window]; j.backfilling() || count > l.read[window] || queryChanges && count != l.read[window] {
			l.stale = append(l.stale, window)
		}
	}
	return l, l.save(ctx)
}

// chunkSize bounds how many documents are in hand at a time, unless one window has more.
const chunkSize = 100_000

// inHand bounds the flows being added up at a time. Tests lower it.
var inHand = 3 * chunkSize

// chunks groups the stale windows into spans that hold no other window with documents, and that
// stay within one day, and so within one period.
func (l *ledger) chunks() (chunks []span) {
	all := slices.Sorted(maps.Keys(l.found))
	previous := -2
	for _, window := range l.stale {
		place, _ := slices.BinarySearch(all, window)
		start, count := time.Unix(window, 0).UTC(), l.found[window]
		last := len(chunks) - 1
		if place != previous+1 || chunks[last].count+count > chunkSize || dayOf(chunks[last].from) != dayOf(start) {
			chunks, last = append(chunks, span{from: start}), last+1
		}
		chunks[last].to, chunks[last].count, previous = start.Add(traffic.Length), chunks[last].count+count, place
	}
	return chunks
}

func dayOf(t time.Time) time.Time { return scoring.Daily.PeriodOf(t).Start }

func (l *ledger) expect(tally *job.Tally) {
	total := 0
	for _, window := range l.stale {
		total += l.found[window]
	}
	tally.Expect(total)
}

// done notes that all that was made of a chunk has been written.
func (l *ledger) done(ctx context.Context, chunk span, tally *job.Tally) error {
	for at := chunk.from; at.Before(chunk.to); at = at.Add(traffic.Length) {
		if count := l.found[at.Unix()]; count > 0 {
			l.read[at.Unix()], l.changed = count, true
		}
	}
	tally.Advance(chunk.count)
	if time.Since(l.saved) < 10*time.Second {
		return nil
	}
	return l.save(ctx)
}

func (l *ledger) save(ctx context.Context) error {
	if !l.changed {
		return nil
	}
	l.saved, l.changed = time.Now(), false
	return store.Save(ctx, l.store, l.key, l.read)
}

func (c *cluster) report(tally *job.Tally) {
	tally.Read += c.tally.Total()
	tally.Skipped += c.tally.Total() - c.tally.Understood
	if c.tally.Total() > 0 {
		tally.Note = c.tally.String()
	}
}
