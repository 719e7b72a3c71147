package estate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring/traffic"
)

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
// and reading that window again would lose what it had.
func (j *Jobs) openLedger(ctx context.Context, c *cluster, name string, horizon span, query elastic.Object) (l *ledger, err error) {
	l = &ledger{store: j.Store, key: ledgerKey(name), read: map[int64]int{}, saved: time.Now()}
	stored, err := store.Load[map[int64]int](ctx, j.Store, l.key)
	if err != nil {
		return nil, err
	}
	if l.found, err = c.client.Counts(ctx, c.indices, horizon.query(query), traffic.Length); err != nil {
		return nil, err
	}
	for window, count := range stored {
		if j.backfilling() || window >= horizon.from.Unix() {
			l.read[window] = count
		}
		// The lower count is kept, or a late event would only bring it back to what it was.
		if found := l.found[window]; found < l.read[window] && !j.backfilling() {
			l.read[window], l.changed = found, true
		}
	}
	for _, window := range slices.Sorted(maps.Keys(l.found)) {
		if j.backfilling() || l.found[window] > l.read[window] {
			l.stale = append(l.stale, window)
		}
	}
	return l, l.save(ctx)
}

// chunkSize bounds how many documents are in hand at a time, unless one window has more.
const chunkSize = 100_000

// inHand bounds the flows being added up at a time. Tests lower it.
var inHand = 3 * chunkSize

func (l *ledger) chunks() []span { return chunksOf(l.found, l.stale) }

// chunksOf groups the stale windows into spans that hold no other window with documents, and that
// stay within one day, and so within one period.
func chunksOf(counts map[int64]int, stale []int64) (chunks []span) {
	all := slices.Sorted(maps.Keys(counts))
	previous := -2
	for _, window := range stale {
		place, _ := slices.BinarySearch(all, window)
		start, count := time.Unix(window, 0).UTC(), counts[window]
		last := len(chunks) - 1
		if place != previous+1 || chunks[last].count+count > chunkSize || dayOf(chunks[last].from) != dayOf(start) {
			chunks, last = append(chunks, span{from: start}), last+1
		}
		chunks[last].to, chunks[last].count, previous = start.Add(traffic.Length), chunks[last].count+count, place
	}
	return chunks
}

func (l *ledger) expect(tally *job.Tally) {
	total := 0
	for _, window := range l.stale {
		total += l.found[window]
	}
	tally.Expect(total)
}

// each passes the chunks to read one after another, and saves how far it got.
func (l *ledger) each(ctx context.Context, tally *job.Tally, read func(span) error) (err error) {
	if len(l.stale) > 0 {
		l.expect(tally)
	}
	for _, chunk := range l.chunks() {
		if err = read(chunk); err == nil {
			err = l.done(ctx, chunk, tally)
		}
		if err != nil {
			break
		}
	}
	return cmp.Or(err, l.save(ctx))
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
