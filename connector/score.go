package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring/host"
)

const scoredKey = "checkpoint:score"

// score gives each queued digest its result, and its finding if it has one.
func (c *Connector) score(ctx context.Context, tally *job.Tally) error {
	started := c.Now()
	run, err := c.newLiveScoring(ctx, tally)
	if err != nil {
		return err
	}
	if err := run.drainQueue(ctx); err != nil {
		return err
	}
	return store.Save(ctx, c.Store, scoredKey, started.UTC())
}

// newLiveScoring returns a run whose findings are silent only for history.
func (c *Connector) newLiveScoring(ctx context.Context, tally *job.Tally) (*scoringRun, error) {
	lastRun, err := store.Load[time.Time](ctx, c.Store, scoredKey)
	if err != nil {
		return nil, err
	}
	freshFrom := document.FreshFrom(lastRun, c.Now())
	return c.newScoring(ctx, tally, func(result *document.Sample) *document.Finding {
		undated := result.Timestamp.IsZero()
		return document.NewFinding(result, undated && lastRun.IsZero() || !undated && result.Timestamp.Before(freshFrom))
	})
}

// scoringRun is one run of the score or backfill job.
type scoringRun struct {
	*Connector
	tally  *job.Tally
	models *periodModels
	// finding returns a result's finding, or nil for none.
	finding func(*document.Sample) *document.Finding
	// witnessed, by analysis id, stands in for what the stored watches say was found in the estate.
	witnessed map[string]document.Found
}

func (c *Connector) newScoring(ctx context.Context, tally *job.Tally, finding func(*document.Sample) *document.Finding) (*scoringRun, error) {
	models, err := c.newPeriodModels(ctx)
	return &scoringRun{Connector: c, tally: tally, models: models, finding: finding}, err
}

func (r *scoringRun) drainQueue(ctx context.Context) error {
	waiting, err := r.waiting(ctx)
	if err != nil || waiting == 0 {
		return err
	}
	r.tally.Expect(waiting)
	var refusal error
	// Oldest first: each period's history is then read once, and a hash's finding is its first analysis's.
	search := elastic.Object{"size": digestPage, "seq_no_primary_term": true, "sort": []string{"@timestamp", "event.id"}}
	err = store.Scan(ctx, r.Store, "queue", search, func(page []store.Stored[document.Queued]) error {
		err := r.scoreQueued(ctx, page)
		if errors.Is(err, store.ErrRefused) {
			refusal, err = cmp.Or(refusal, err), nil
		}
		return err
	})
	return cmp.Or(err, r.Store.Refresh(ctx, "digests", "samples", "findings"), refusal)
}

func (r *scoringRun) scoreQueued(ctx context.Context, page []store.Stored[document.Queued]) error {
	refs := make([]elastic.Ref, len(page))
	for i, queued := range page {
		refs[i] = r.Store.Ref("digests", queued.Doc.Malrisk.Month, queued.ID)
	}
	refused, refusal := r.scoreDigests(ctx, refs)
	if refusal != nil && !errors.Is(refusal, store.ErrRefused) {
		return refusal
	}
	var done []*elastic.Write
	for _, queued := range page {
		if !refused[queued.ID] {
			// The condition keeps a mark that was set again in the meantime.
			done = append(done, &elastic.Write{Action: elastic.Delete, Ref: queued.Ref, If: queued.Version})
		}
	}
	_, err := r.Store.Write(ctx, done)
	return cmp.Or(err, refusal)
}

// scoreDigests writes findings before results, so that a result never stands without its finding.
// With store.ErrRefused it returns the ids of the analyses that are not done.
func (r *scoringRun) scoreDigests(ctx context.Context, refs []elastic.Ref) (refused map[string]bool, err error) {
	digests, err := store.Get[document.Digest](ctx, r.Store, refs)
	if err != nil {
		return nil, err
	}
	found, err := r.foundInEstate(ctx, store.Docs(digests))
	if err != nil {
		return nil, err
	}
	var results, findings, watches []*elastic.Write
	for _, digest := range digests {
		if digest.Doc == nil {
			r.tally.Fail(fmt.Errorf("%s/%s: the digest was deleted before it was scored", digest.Index, digest.ID))
			continue
		}
		result, err := r.resultOf(ctx, digest.Doc, found[digest.ID])
		if err != nil {
			return nil, err
		}
		results = append(results, r.Store.WritingIn(digest.Doc.Sample().Run.Month, elastic.Index, result))
		watches = r.appendWatch(watches, digest.Doc.Sample(), result, found[digest.ID])
		if finding := r.finding(result); finding != nil && result.Malrisk.Level.AtLeast(r.settings.Findings.MinLevel) {
			findings = append(findings, r.Store.Writing(elastic.Create, finding))
		}
	}
	if _, err := r.Store.Write(ctx, findings); err != nil {
		// Not ErrRefused: with the findings index closed to writes, nothing of this page may go on.
		return nil, errors.New(err.Error())
	}
	written, err := store.Update(ctx, r.Store, results, resultChanged)
	if err == nil || errors.Is(err, store.ErrRefused) {
		_, unwatched := store.Update(ctx, r.Store, watches, (*document.Watch).Succeeds)
		err = cmp.Or(unwatched, err)
	}
	refused = refusedIDs(results, watches)
	r.tally.Read, r.tally.Written = r.tally.Read+len(results), r.tally.Written+written
	r.tally.Skipped += len(results) - written - len(refused)
	r.tally.Advance(len(refs))
	return refused, err
}

func (r *scoringRun) resultOf(ctx context.Context, digest *document.Digest, found document.Found) (*document.Sample, error) {
	sample := digest.Sample()
	r.tally.Saw(sample.Run.Ended)
	model, err := r.models.scoring(ctx, sample.Time())
	if err != nil {
		return nil, err
	}
	if model.Classifier != nil {
		if sample, err = digest.Unpack(); err != nil {
			return nil, err
		}
	}
	result := r.Result(host.WithHits(sample, found.GuestHits), digest.Malrisk.Source, model)
	result.Malrisk.Hosts = found.Hosts
	return result, nil
}

// resultChanged lets Update compare all but the source's location, which is no reason to write.
func resultChanged(next, stored *document.Sample) bool {
	if stored.Malrisk.Source != next.Malrisk.Source {
		stored.Malrisk.Source, stored.Event.URL = next.Malrisk.Source, next.Event.URL
	}
	return true
}
