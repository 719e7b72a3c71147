package connector

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"malrisk/connector/document"
	"malrisk/connector/files"
	"malrisk/connector/job"
	"malrisk/connector/overlap"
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
	faults = map[string]error{}
	tally.Expect(len(found))
	err = overlap.Pipe(ctx, func(ctx context.Context, emit func([]*document.Digest) error) error {
		var guard sync.Mutex
		var batch []*document.Digest
		err := files.Each(ctx, found, func(_ int, file files.File) {
			from := document.Source{Path: absolute(file.Path)}
			c.Reader.ReadFile(file.Path, func(sample *scoring.Sample) {
				digest := document.NewDigest(sample, from)
				guard.Lock()
				defer guard.Unlock()
				if batch = append(batch, digest); len(batch) == digestPage {
					// It fails only when ctx has ended, which Each reports.
					_, batch = emit(batch), nil
				}
			}, func(err error) {
				guard.Lock()
				defer guard.Unlock()
				tally.Fail(err)
				faults[file.Path] = cmp.Or(faults[file.Path], err)
			})
			tally.Advance(1)
		})
		return cmp.Or(err, emit(batch))
	}, func(batch []*document.Digest) error {
		_, err := c.keepDigests(ctx, batch, tally)
		return err
	})
	if err != nil || tally.Read == 0 {
		return faults, err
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
