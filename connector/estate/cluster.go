package estate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"malrisk/connector/beats"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/scoring"
	"malrisk/scoring/traffic"
)

// cluster reads the Beats indices. Its methods call use for one observation at a time.
type cluster struct {
	client  *elastic.Client
	indices []string
	fields  map[string]elastic.Field
	// requests bounds how many pieces are being read at a time.
	requests *semaphore.Weighted
	// scriptless is set once the engine has refused a script.
	scriptless atomic.Bool

	turn  sync.Mutex
	tally beats.Tally
}

// openCluster returns nil when there is no index of events.
func (j *Jobs) openCluster(ctx context.Context) (*cluster, error) {
	c := &cluster{client: j.Store.Client, indices: j.Settings.Events.Indices}
	c.requests = semaphore.NewWeighted(int64(j.Settings.Elasticsearch.Concurrency))
	var names []string
	for _, name := range slices.Concat(beats.TrafficFields, beats.DomainFields, beats.LoadFields, beats.MachineFields) {
		names = append(names, name+"*") // for the .keyword of a dynamic mapping
	}
	var err error
	if c.fields, err = c.client.Fields(ctx, c.indices, append(names, "host.ip")); err != nil {
		return nil, err
	}
	if timestamp, mapped := c.fields["@timestamp"]; !mapped {
		return nil, nil
	} else if !timestamp.Date {
		return nil, errors.New("events.indices: no index maps @timestamp as a date, so no event can be read; load the Beat's index template, or reindex")
	}
	return c, nil
}

// mapped returns the fields that some index has, each with its keyword form if there is one.
func (c *cluster) mapped(names []string) (found []string) {
	for _, name := range names {
		for _, form := range []string{name, name + ".keyword"} {
			if _, ok := c.fields[form]; ok {
				found = append(found, form)
			}
		}
	}
	return found
}

// pieceSize keeps an answer to a few megabytes.
const pieceSize = 25_000

func (c *cluster) inPieces(ctx context.Context, whole span, read func(context.Context, span) error) error {
	readers, ctx := errgroup.WithContext(ctx)
	for _, piece := range whole.cut(1 + whole.count/pieceSize) {
		if err := c.requests.Acquire(ctx, 1); err != nil {
			return cmp.Or(readers.Wait(), err)
		}
		readers.Go(func() error {
			defer c.requests.Release(1)
			return read(ctx, piece)
		})
	}
	return readers.Wait()
}

func (c *cluster) account(parser *beats.Parser) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.tally.Add(parser.Tally)
}

// readEvents reads whole documents: command lines are too long for doc values.
func (c *cluster) readEvents(ctx context.Context, whole span, query elastic.Object, use func(*scoring.Observation)) error {
	return c.inPieces(ctx, whole, func(ctx context.Context, piece span) error {
		return c.scan(ctx, &beats.Parser{}, elastic.Object{"size": 1000, "query": piece.query(query)}, c.locked(use))
	})
}

func (c *cluster) locked(use func(*scoring.Observation)) func(*scoring.Observation) {
	return func(o *scoring.Observation) {
		c.turn.Lock()
		defer c.turn.Unlock()
		use(o)
	}
}

func (c *cluster) scan(ctx context.Context, parser *beats.Parser, body elastic.Object, use func(*scoring.Observation)) error {
	defer c.account(parser)
	return c.client.Scan(ctx, elastic.Search{Indices: c.indices, Body: body}, func(hits []elastic.Hit) error {
		for _, hit := range hits {
			text := hit.Source
			if text == nil {
				text = hit.Fields
			}
			parse(parser, text, use)
		}
		return nil
	})
}

func parse(parser *beats.Parser, text []byte, use func(*scoring.Observation)) {
	if o, _ := parser.Parse(text); o != nil { // the tally has the rest
		use(o)
	}
}

// readHealth reads, for each host and window, only its highest load and one event with its
// addresses, besides the host events that are read anyway.
func (c *cluster) readHealth(ctx context.Context, whole span, use func(*scoring.Observation)) error {
	if !c.fields["host.name"].DocValues {
		return c.readEvents(ctx, whole, elastic.All(anyExists(healthFields), elastic.Not(eventQuery)), use)
	}
	parser := &beats.Parser{}
	defer c.account(parser)
	for _, field := range c.mapped(healthFields) {
		first := elastic.Grouping{Field: "host.name", Interval: traffic.Length, Sort: "_doc"}
		if slices.Contains(beats.LoadFields, field) {
			first.Sort = elastic.Object{field: elastic.Object{"order": "desc", "unmapped_type": "float"}}
		}
		query := whole.query(elastic.Exists(field), elastic.Not(eventQuery))
		hosts, err := c.client.Values(ctx, c.indices, query, first.Field)
		if err != nil {
			return err
		}
		// Each page costs the engine all the documents that match, so the hosts are taken a page at a time.
		for some := range slices.Chunk(hosts, elastic.FirstsPage-1) {
			if err := c.client.Firsts(ctx, c.indices, elastic.All(query, oneOf(first.Field, some)), first, func(source []byte) { parse(parser, source, use) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cluster) report(tally *job.Tally) {
	tally.Read += c.tally.Total()
	tally.Skipped += c.tally.Total() - c.tally.Understood
	if c.tally.Total() > 0 {
		tally.Note = c.tally.String()
	}
}
