package estate

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"malrisk/connector/beats"
	"malrisk/connector/elastic"
	"malrisk/scoring"
)

// readFlows reads what windows need of flows.
func (c *cluster) readFlows(ctx context.Context, whole span, query elastic.Object, use func(*scoring.Flow)) error {
	return c.readFlowFields(ctx, whole, query, beats.TrafficFields, beats.Spares, use)
}

// readFlowFields reads in the cheapest way that the cluster allows.
func (c *cluster) readFlowFields(ctx context.Context, whole span, query elastic.Object, fields []string, spares map[string]string, use func(*scoring.Flow)) error {
	columns, complete := c.columns(fields)
	columns.Unless = spares
	var turn sync.Mutex
	return c.inPieces(ctx, whole, func(ctx context.Context, piece span) error {
		// Handing flows over in batches keeps the readers from queueing for their turn.
		batch := make([]scoring.Flow, 0, 256)
		flush := func() {
			turn.Lock()
			defer turn.Unlock()
			for i := range batch {
				use(&batch[i])
			}
			batch = batch[:0]
		}
		defer flush()
		gather := func(o *scoring.Observation) {
			if batch = append(batch, *o.Flow); len(batch) == cap(batch) {
				flush()
			}
		}
		if !complete {
			return c.scan(ctx, &beats.Parser{FlowsOnly: true}, elastic.Object{"size": 2000, "query": piece.query(query)}, gather)
		}
		return c.readColumns(ctx, piece, query, columns, gather)
	})
}

func (c *cluster) readColumns(ctx context.Context, piece span, query elastic.Object, columns elastic.Columns, use func(*scoring.Observation)) error {
	parser := &beats.Parser{FlowsOnly: true}
	if !c.scriptless.Load() {
		layout := beats.NewColumns(columns.Names())
		err := c.client.Rows(ctx, c.indices, piece.query(query), columns, func(cells [][]byte) {
			if o := parser.ParseRow(layout, cells); o != nil {
				use(o)
			}
		})
		switch parts := piece.cut(8); {
		case elastic.HasStatus(err, http.StatusBadRequest) || elastic.HasStatus(err, http.StatusForbidden):
			c.scriptless.Store(true)
		case !errors.Is(err, elastic.ErrTooManyRows):
			c.account(parser)
			return err
		case len(parts) > 1:
			for _, part := range parts {
				if err := c.readColumns(ctx, part, query, columns, use); err != nil {
					return err
				}
			}
			return nil
		}
	}
	body := elastic.Object{"size": 10_000, "query": piece.query(query), "stored_fields": "_none_", "docvalue_fields": columns.DocValues()}
	return c.scan(ctx, parser, body, use)
}

// columns returns the mapped fields among names, and whether they all have doc values.
func (c *cluster) columns(names []string) (columns elastic.Columns, complete bool) {
	for _, name := range names {
		switch field, ok := c.fields[name]; {
		case !ok:
		case !field.DocValues:
			return columns, false
		case field.Date:
			columns.Dates = append(columns.Dates, name)
		default:
			columns.Others = append(columns.Others, name)
		}
	}
	return columns, true
}
