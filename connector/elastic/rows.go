package elastic

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/go-faster/jx"
)

// Columns are up to 64 fields that have doc values.
type Columns struct {
	Dates, Others []string
	// Unless names, for a column, an earlier one whose value makes it needless.
	Unless map[string]string
}

// Names lists the columns in the order of a row's cells.
func (c Columns) Names() []string { return slices.Concat(c.Dates, c.Others) }

// DocValues is what a search's docvalue_fields asks for.
func (c Columns) DocValues() (fields []any) {
	for _, name := range c.Dates {
		fields = append(fields, Object{"field": name, "format": "epoch_millis"})
	}
	for _, name := range c.Others {
		fields = append(fields, Object{"field": name})
	}
	return fields
}

// MaxRows bounds what a shard holds in memory for one call of Rows.
const MaxRows = 100_000

// ErrTooManyRows asks for a narrower query.
var ErrTooManyRows = errors.New("too many rows for one request")

// packRow writes each document's first value of each field and a bar after it, or a tilde for a text
// that is the column's last again. That takes the engine a third of the time that it needs to
// fetch the same values as hits.
const packRow = `
if (state.fields == null) {
  int count = params.rows.fields.size();
  state.limit = params.rows.limit; state.dates = params.rows.dates;
  state.fields = new String[count]; state.unless = new int[count]; state.last = new Object[count];
  for (int i = 0; i < count; i++) {
    state.fields[i] = doc.containsKey(params.rows.fields[i]) ? params.rows.fields[i] : null;
    state.unless[i] = params.rows.unless[i];
  }
}
if (++state.rows > state.limit) { return }
StringBuilder text = state.text;
String[] fields = state.fields; int[] unless = state.unless; Object[] last = state.last;
int dates = state.dates;
long filled = 0;
for (int i = 0; i < fields.length; i++) {
  if (fields[i] != null && (unless[i] < 0 || (filled >> unless[i] & 1) == 0)) {
    List values = doc[fields[i]];
    if (!values.isEmpty()) {
      def value = values.get(0);
      filled |= 1L << i;
      if (i < dates) { text.append((long) value.toInstant().toEpochMilli()) }
      else if (value instanceof Long) { text.append((long) value) }
      else if (((Object) value).equals(last[i])) { text.append((char) '~') }
      else { last[i] = value; text.append(last[i].toString().replace('|', ' ').replace('~', ' ')) }
    }
  }
  text.append((char) '|')
}`

func (c Columns) params() Object {
	names := c.Names()
	unless := make([]int, len(names))
	for i, name := range names {
		unless[i] = slices.Index(names[:i], c.Unless[name])
	}
	return Object{"rows": Object{"fields": names, "dates": len(c.Dates), "unless": unless, "limit": MaxRows}}
}

// Rows passes take the cells of each matching document, dates in epoch milliseconds. On an error it
// has passed none. A cluster that allows no scripts refuses with a 400 or 403.
func (c *Client) Rows(ctx context.Context, indices []string, query Object, columns Columns, take func(cells [][]byte)) error {
	names := columns.Names()
	search := Search{Indices: indices, Body: Object{"size": 0, "query": query, "aggs": Object{"rows": Object{
		"scripted_metric": Object{
			"init_script": Object{"source": "state.text = new StringBuilder(); state.rows = 0"}, "map_script": Object{"source": packRow},
			"combine_script": Object{"source": "state.text.toString()"}, "reduce_script": Object{"source": "states"},
			"params": columns.params(),
		},
	}}}}
	page, err := c.page(ctx, search, func() esapi.Request {
		request := search.request(0)().(esapi.SearchRequest)
		request.RequestCache = new(false) // the rows would push the dashboards' answers out
		return request
	})
	if err != nil || page.Total == 0 {
		return err
	}
	if page.Total > MaxRows {
		return ErrTooManyRows
	}
	texts, err := shardTexts(page.Aggregations)
	cells, whole := 0, err == nil
	for _, text := range texts {
		count := bytes.Count(text, []byte("|"))
		cells, whole = cells+count, whole && count%len(names) == 0 && (len(text) == 0 || text[len(text)-1] == '|')
	}
	if !whole || cells != page.Total*len(names) {
		return fmt.Errorf("%w: it gave %d cells for %d rows of %d", ErrPartial, cells, page.Total, len(names))
	}
	for _, text := range texts {
		unpack(text, len(names), take)
	}
	return nil
}

func unpack(text []byte, width int, take func(cells [][]byte)) {
	cells, last := make([][]byte, width), make([][]byte, width)
	for len(text) > 0 {
		for i := range cells {
			end := bytes.IndexByte(text, '|')
			cells[i], text = text[:end], text[end+1:]
			if string(cells[i]) == "~" {
				cells[i] = last[i]
			} else if end > 0 {
				last[i] = cells[i]
			}
		}
		take(cells)
	}
}

// shardTexts returns the texts in {"rows": {"value": [...]}}.
func shardTexts(aggregations []byte) (texts [][]byte, err error) {
	var walk func(*jx.Decoder) error
	walk = func(d *jx.Decoder) error {
		switch d.Next() {
		case jx.Object:
			return d.ObjBytes(func(d *jx.Decoder, _ []byte) error { return walk(d) })
		case jx.Array:
			return d.Arr(walk)
		case jx.String:
			text, err := d.StrBytes()
			texts = append(texts, text)
			return err
		}
		return d.Skip()
	}
	err = walk(jx.DecodeBytes(aggregations))
	return texts, err
}
