package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/source"
	"malrisk/connector/store"
)

const (
	collectedKey = "checkpoint:collect"
	// awaitCalls is how long a report whose calls are missing is looked at again.
	awaitCalls = 24 * time.Hour
)

// collection is one run of the collect job.
type collection struct {
	*Connector
	source *source.Source
	tally  *job.Tally
	// refusals are writes that the cluster turned down. The other reports go on, and the run fails.
	refusals []error
}

// collect turns new, changed and completed reports into digests that wait to be scored.
func (c *Connector) collect(ctx context.Context, tally *job.Tally) error {
	if err := c.CheckSources(ctx); err != nil {
		return err
	}
	reports, err := source.Open(ctx, c.Store.Client, c.Reader, c.settings.Reports.Indices)
	if err != nil {
		return err
	}
	run := &collection{Connector: c, source: reports, tally: tally}
	if err := run.revisit(ctx); err != nil {
		return err
	}
	if err := run.readChanges(ctx); err != nil {
		return err
	}
	if tally.Read > 0 {
		err = c.Store.Refresh(ctx, "receipts")
	}
	return cmp.Or(append(run.refusals, err)...)
}

func (r *collection) readChanges(ctx context.Context) error {
	saved, err := store.Load[source.Checkpoint](ctx, r.Store, collectedKey)
	if err != nil {
		return err
	}
	shards, err := r.source.Shards(ctx)
	if err != nil {
		return err
	}
	checkpoint, expected := source.Checkpoint{}, 0
	for _, shard := range shards {
		checkpoint[shard.Key] = saved[shard.Key]
		expected += int(max(0, shard.Mark.Count-saved[shard.Key].Count))
	}
	r.tally.Expect(expected)
	for _, shard := range shards {
		if shard.Mark == saved[shard.Key] {
			continue
		}
		refused := len(r.refusals)
		mark, err := r.source.Changes(ctx, shard, saved[shard.Key], func(entries []source.Entry) error { return r.readUnseen(ctx, entries) })
		if err != nil {
			return err
		}
		if len(r.refusals) == refused {
			checkpoint[shard.Key] = mark
		}
	}
	// Receipts keep an interrupted run's progress, so the checkpoint can wait until the end.
	if maps.Equal(checkpoint, saved) {
		return nil
	}
	return store.Save(ctx, r.Store, collectedKey, checkpoint)
}

func (r *collection) readUnseen(ctx context.Context, entries []source.Entry) error {
	refs := make([]elastic.Ref, len(entries))
	for i, entry := range entries {
		refs[i] = r.Store.Ref("receipts", "", entry.Key)
	}
	receipts, err := store.Get[document.Receipt](ctx, r.Store, refs)
	if err != nil {
		return err
	}
	var unseen []reading
	for i, entry := range entries {
		if receipt := receipts[i].Doc; receipt == nil || receipt.Malrisk.Version != entry.Version {
			unseen = append(unseen, reading{Entry: entry, until: r.Now().Add(awaitCalls)})
		}
	}
	return r.read(ctx, unseen)
}

// revisit reads again the reports whose calls have arrived since.
func (r *collection) revisit(ctx context.Context) error {
	search := elastic.Object{"size": source.AwaitedPage, "query": r.source.Awaited(r.Now())}
	return store.Scan(ctx, r.Store, "receipts", search, func(page []store.Stored[document.Receipt]) error {
		arrived, err := r.source.Arrived(ctx, store.Docs(page))
		if err != nil {
			return err
		}
		again := make([]reading, len(arrived))
		for i, receipt := range arrived {
			info := &receipt.Malrisk
			again[i] = reading{Entry: source.Entry{Ref: refOf(info.Source), Key: receipt.Event.ID, Version: info.Version}, until: info.Awaiting.Until}
		}
		return r.read(ctx, again)
	})
}

func refOf(from document.Source) elastic.Ref {
	return elastic.Ref{Index: from.Index, ID: from.ID, Routing: from.Routing}
}

// reading is a report to be read, and then what came of it.
type reading struct {
	source.Entry
	until time.Time
	source.Reading
}

// read accounts for each report with a receipt, written only after all that it stands for.
func (r *collection) read(ctx context.Context, readings []reading) error {
	err := r.inParallel(ctx, len(readings), func(ctx context.Context, i int) (err error) {
		if readings[i].Reading, err = r.source.Read(ctx, readings[i].Ref); err != nil {
			return fmt.Errorf("%s/%s: %w", readings[i].Index, readings[i].ID, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var digests []*document.Digest
	for _, read := range readings {
		if read.Digest != nil {
			digests = append(digests, read.Digest)
		}
	}
	refused, err := r.keepDigests(ctx, digests, r.tally)
	if errors.Is(err, store.ErrRefused) {
		r.refusals = append(r.refusals, err)
	} else if err != nil {
		return err
	}
	var receipts []*document.Receipt
	for _, read := range readings {
		if read.Digest == nil || !refused[read.Digest.Event.ID] {
			receipts = append(receipts, r.account(read))
		}
	}
	r.tally.Advance(len(readings))
	return store.Put(ctx, r.Store, receipts...)
}

func (r *collection) account(read reading) *document.Receipt {
	switch {
	case read.Fault != nil:
		r.tally.Read++
		r.tally.Fail(fmt.Errorf("%s/%s: %w", read.Index, read.ID, read.Fault))
	case read.Digest == nil:
		r.tally.Read++
		r.tally.Skipped++
	}
	receipt := document.NewReceipt(read.Key, document.Source{Index: read.Index, ID: read.ID, Routing: read.Routing}, read.Version, read.Fault)
	if receipt.Malrisk.Awaiting = read.Awaiting; read.Awaiting != nil {
		read.Awaiting.Until = read.until.UTC()
	}
	return receipt
}

// inParallel bounds how many reports the cluster is asked for at a time.
func (c *Connector) inParallel(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(c.settings.Elasticsearch.Concurrency)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
