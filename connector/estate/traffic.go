package estate

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"malrisk/connector/beats"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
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
	horizon, err := j.horizon(ctx, c, flowQuery)
	if err != nil {
		return err
	}
	run := &trafficRun{Jobs: j, tally: tally, monitor: traffic.NewMonitor(j.Settings.Traffic.Detector)}
	if run.ledger, err = j.openLedger(ctx, c, "traffic", horizon, flowQuery, false); err != nil || len(run.ledger.stale) == 0 {
		return err
	}
	run.ledger.expect(tally)
	err = run.chunkByChunk(ctx, c)
	return cmp.Or(err, j.Store.Refresh(ctx, "traffic"), run.ledger.save(ctx))
}

// chunkByChunk reads the next chunk while it writes this one, unless they are very large.
func (r *trafficRun) chunkByChunk(ctx context.Context, c *cluster) error {
	writer, ctx := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	for _, chunk := range r.ledger.chunks() {
		if chunk.count > 4*chunkSize {
			writer.Go(func() error { return nil })
		}
		aggregator, err := r.aggregate(ctx, c, chunk)
		if err != nil {
			return cmp.Or(writer.Wait(), err)
		}
		writer.Go(func() error { return cmp.Or(ctx.Err(), r.judge(ctx, chunk, aggregator)) })
	}
	return writer.Wait()
}

func (r *trafficRun) aggregate(ctx context.Context, c *cluster, chunk span) (*traffic.Aggregator, error) {
	aggregator := newAggregator(r.Settings, chunk.from)
	if err := c.readFlows(ctx, chunk, flowQuery, aggregator.Add); err != nil {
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

// writeBatch bounds the documents in hand.
const writeBatch = 5000

func (r *trafficRun) judge(ctx context.Context, chunk span, aggregator *traffic.Aggregator) error {
	if err := r.prepare(ctx, chunk); err != nil {
		return err
	}
	var fresh, again []*elastic.Write
	flush := func() error {
		created, err := r.Store.Write(ctx, fresh)
		changed, updateErr := store.Update(ctx, r.Store, again, store.Always[document.Traffic])
		r.tally.Written, fresh, again = r.tally.Written+created+changed, nil, nil
		return cmp.Or(err, updateErr)
	}
	for window := range aggregator.Windows {
		result := r.monitor.Judge(window)
		if result == nil {
			continue
		}
		write := r.Store.Writing(elastic.Index, document.NewTraffic(result, r.Settings.Traffic.Detector))
		if r.ledger.read[window.Start.Unix()] == 0 {
			fresh = append(fresh, write)
		} else {
			again = append(again, write)
		}
		if len(fresh)+len(again) == writeBatch {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	r.tally.Saw(chunk.to.Add(-traffic.Length))
	return r.ledger.done(ctx, chunk, r.tally)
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
	return r.scanWindows(ctx, elastic.Object{"query": missed.query()}, func(result *traffic.Result) error {
		r.monitor.Recall(result)
		return nil
	})
}

func (r *trafficRun) enter(ctx context.Context, period scoring.Period) error {
	baselines, err := r.baselinesOf(ctx, period)
	if err != nil {
		return err
	}
	r.period = period
	r.monitor.Use(baselines)
	return r.Store.Client.Earliest(ctx, []string{r.Store.Alias("traffic")}, during(period), "source.ip", func(host string, first time.Time) {
		address, _ := netip.ParseAddr(host) // the field's type is ip
		r.monitor.Know(address, first)
	})
}

func during(period scoring.Period) elastic.Object { return elastic.During(period.Start, period.End()) }

func (j *Jobs) scanWindows(ctx context.Context, body elastic.Object, take func(*traffic.Result) error) error {
	return scan(ctx, j.Store, "traffic", body, func(stored store.Stored[document.Traffic]) error { return take(stored.Doc.Result()) })
}

// scan passes on one of malrisk's own documents at a time.
func scan[T any](ctx context.Context, s *store.Store, kind string, body elastic.Object, take func(store.Stored[T]) error) error {
	body["size"] = cmp.Or(body["size"], any(2000))
	return store.Scan(ctx, s, kind, body, func(page []store.Stored[T]) error {
		for _, stored := range page {
			if err := take(stored); err != nil {
				return err
			}
		}
		return nil
	})
}
