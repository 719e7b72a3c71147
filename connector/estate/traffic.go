package estate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"malrisk/connector/beats"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

// trafficRun is one run of the traffic job.
type trafficRun struct {
	*Jobs
	tally   *job.Tally
	ledger  *ledger
	monitor *traffic.Monitor
	period  scoring.Period
	// recalled is the time up to which the monitor has the windows that it needs in hindsight.
	recalled time.Time
}

// Traffic judges and indexes each window that has flows it has not seen.
func (j *Jobs) Traffic(ctx context.Context, tally *job.Tally) error {
	c, err := j.openCluster(ctx)
	if c == nil {
		return err
	}
	defer c.report(tally)
	horizon, err := j.trafficHorizon(ctx, c)
	if err != nil {
		return err
	}
	run := &trafficRun{Jobs: j, tally: tally, monitor: traffic.NewMonitor(j.Settings.Traffic.Detector)}
	if run.ledger, err = j.openLedger(ctx, c, "traffic", horizon, flowQuery); err != nil || len(run.ledger.stale) == 0 {
		return err
	}
	run.ledger.expect(tally)
	err = run.chunkByChunk(ctx, c)
	return cmp.Or(err, j.Store.Refresh(ctx, "traffic"), run.ledger.save(ctx))
}

// trafficHorizon counts, at the first run, only the days that have flows: one stray event long after
// the rest must not hide them.
func (j *Jobs) trafficHorizon(ctx context.Context, c *cluster) (span, error) {
	horizon, err := j.horizon(ctx, c, flowQuery)
	if err != nil || j.backfilling() {
		return horizon, err
	}
	if read, err := store.Load[map[int64]int](ctx, j.Store, ledgerKey("traffic")); err != nil || read != nil {
		return horizon, err
	}
	counts, err := c.client.Counts(ctx, c.indices, span{from: time.Unix(0, 0), to: horizon.to}.query(flowQuery), day)
	days := slices.Sorted(maps.Keys(counts))
	if days = days[max(0, len(days)-int(j.Settings.Events.History/day)):]; len(days) > 0 && days[0] < horizon.from.Unix() {
		horizon.from = time.Unix(days[0], 0).UTC()
	}
	return horizon, err
}

// chunkByChunk reads several shares at once, as far as they fit in hand, and judges them in order.
func (r *trafficRun) chunkByChunk(ctx context.Context, c *cluster) error {
	room := semaphore.NewWeighted(int64(inHand))
	workers, ctx := errgroup.WithContext(ctx)
	turn := make(chan struct{})
	close(turn)
	for _, chunk := range r.ledger.chunks() {
		shares, err := c.sharesOf(ctx, chunk, r.Settings.Estate.Scope().Ranges())
		if err != nil {
			return cmp.Or(workers.Wait(), err)
		}
		for _, part := range shares {
			weight := int64(min(max(part.count, chunkSize), inHand))
			if err := room.Acquire(ctx, weight); err != nil {
				return cmp.Or(workers.Wait(), err)
			}
			own, next := turn, make(chan struct{})
			turn = next
			workers.Go(func() error {
				err := r.take(ctx, c, part, own)
				if err == nil && part.isLast() {
					err = r.ledger.done(ctx, chunk, r.tally)
				}
				if err == nil {
					close(next)
					room.Release(weight)
				}
				return err
			})
		}
	}
	return workers.Wait()
}

// take reads a share, and judges it when its turn has come.
func (r *trafficRun) take(ctx context.Context, c *cluster, part share, turn <-chan struct{}) error {
	aggregator, err := r.aggregate(ctx, c, part)
	if err != nil {
		return err
	}
	select {
	case <-turn:
		return r.judge(ctx, part.span, aggregator)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *trafficRun) aggregate(ctx context.Context, c *cluster, chunk share) (*traffic.Aggregator, error) {
	aggregator := newAggregator(r.Settings, chunk.from)
	aggregator.Only = chunk.has
	if err := c.readFlows(ctx, chunk.span, chunk.flows, aggregator.Add); err != nil {
		return nil, err
	}
	// Running totals need the report before the chunk. It is nearly always in the last minute.
	recent := chunk.from.Add(-time.Minute)
	for _, earlier := range []span{{from: recent, to: chunk.from}, {to: recent}} {
		ids, since := aggregator.Unanchored()
		if earlier.from = cmp.Or(earlier.from, since); len(ids) == 0 || !earlier.from.Before(earlier.to) {
			break
		}
		if err := c.readFlows(ctx, earlier, anyTerm(c.mapped(beats.SeriesFields), ids), aggregator.Add); err != nil {
			return nil, err
		}
	}
	return aggregator, nil
}

// writeBatch is how many documents go in one request.
const writeBatch = 2000

func (r *trafficRun) judge(ctx context.Context, chunk span, aggregator *traffic.Aggregator) error {
	if err := r.prepare(ctx, chunk); err != nil {
		return err
	}
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(r.Settings.Elasticsearch.Concurrency)
	var written atomic.Int64
	var batch []*document.Traffic
	flush := func(docs []*document.Traffic) {
		writers.Go(func() error {
			landed, err := r.write(writing, docs)
			written.Add(int64(landed))
			return err
		})
	}
	for window := range aggregator.Windows {
		if result := r.monitor.Judge(window); result != nil {
			batch = append(batch, document.NewTraffic(result, r.Settings.Traffic.Detector))
		}
		if len(batch) == writeBatch {
			flush(batch)
			batch = nil
		}
	}
	flush(batch)
	err := writers.Wait()
	r.tally.Written += int(written.Load())
	r.tally.Saw(chunk.to.Add(-traffic.Length))
	return err
}

// write compares with what is stored only if some of the windows have been read before.
func (r *trafficRun) write(ctx context.Context, docs []*document.Traffic) (int, error) {
	if slices.ContainsFunc(docs, func(doc *document.Traffic) bool { return r.ledger.read[doc.Timestamp.Unix()] > 0 }) {
		return store.UpdateDocs(ctx, r.Store, docs, store.Always[document.Traffic])
	}
	if err := store.Put(ctx, r.Store, docs...); err != nil {
		return 0, err
	}
	return len(docs), nil
}

// prepare brings the monitor to where it would be had it judged every window before the chunk.
func (r *trafficRun) prepare(ctx context.Context, chunk span) error {
	if period := r.Settings.Traffic.Period.PeriodOf(chunk.from); period != r.period {
		if err := r.enter(ctx, period); err != nil {
			return err
		}
	}
	missed := span{from: chunk.from.Add(-traffic.Hindsight), to: chunk.from}
	if r.recalled.After(missed.from) {
		missed.from = r.recalled
	}
	if r.recalled = chunk.to; !missed.from.Before(missed.to) {
		return nil
	}
	return r.scanWindows(ctx, missed.query(), r.monitor.Recall)
}

func (r *trafficRun) enter(ctx context.Context, period scoring.Period) error {
	baselines, err := r.baselinesOf(ctx, period)
	if err != nil {
		return err
	}
	r.period = period
	r.monitor.Use(baselines)
	return r.Store.Client.Groups(ctx, []string{r.Store.Alias("traffic")}, during(period), []string{"source.ip"}, func(g elastic.Group) {
		r.monitor.Know(host.AddressOf(g.Values[0]), g.First)
	})
}

func during(period scoring.Period) elastic.Object { return elastic.During(period.Start, period.End()) }

func (j *Jobs) scanWindows(ctx context.Context, query elastic.Object, take func(*traffic.Result)) error {
	return scan(ctx, j.Store, "traffic", elastic.Object{"query": query}, func(stored store.Stored[document.Traffic]) { take(stored.Doc.Result()) })
}
