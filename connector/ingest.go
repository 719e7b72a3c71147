package connector

import (
	"context"
	"path/filepath"
	"sync"

	"malrisk/connector/document"
	"malrisk/connector/files"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
)

const ingestedKey = "ingested"

// Ingest stores the digests of the report files at paths, for the score job to pick up.
func (c *Connector) Ingest(ctx context.Context, paths []string) error {
	return c.ingestJob(ctx, func(ctx context.Context, tally *job.Tally) error {
		_, err := c.ingest(ctx, files.Find(paths, files.JSON, tally.Fail), tally)
		return err
	})
}

func (c *Connector) ingestJob(ctx context.Context, run func(context.Context, *job.Tally) error) error {
	return c.round(ctx, []job.Job{{Name: "ingest", Run: run}})
}

// ingest returns the first fault of each file that had one.
func (c *Connector) ingest(ctx context.Context, found []files.File, tally *job.Tally) (faults map[string]error, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var guard sync.Mutex
	var batch []*document.Digest
	flush := func() {
		if _, err := c.keepDigests(ctx, batch, tally); err != nil {
			cancel(err)
		}
		batch = nil
	}
	faults = map[string]error{}
	tally.Expect(len(found))
	// Its only error is the context's.
	_ = files.Each(ctx, found, func(_ int, file files.File) {
		from := document.Source{Path: absolute(file.Path)}
		c.Reader.ReadFile(file.Path, func(sample *scoring.Sample) {
			digest := document.NewDigest(sample, from)
			guard.Lock()
			defer guard.Unlock()
			if batch = append(batch, digest); len(batch) == digestPage {
				flush()
			}
		}, func(err error) {
			guard.Lock()
			defer guard.Unlock()
			if tally.Fail(err); faults[file.Path] == nil {
				faults[file.Path] = err
			}
		})
		tally.Advance(1)
	})
	if flush(); ctx.Err() != nil || tally.Read == 0 {
		return faults, context.Cause(ctx)
	}
	return faults, store.Save(ctx, c.Store, ingestedKey, true)
}

// absolute lets a backfill find the file again. Standard input has no path.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != files.Stdin {
		return full
	}
	return ""
}
