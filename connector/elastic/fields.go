package elastic

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Field is how a field is mapped across several indices.
type Field struct {
	// DocValues is set when every index that maps the field has them, and all or none as a date.
	DocValues bool
	Date      bool
	// Type is set when every index that maps the field has the same one, with doc values.
	Type string
}

// Fields returns those fields that match the names, which may have wildcards, and that some index maps.
func (c *Client) Fields(ctx context.Context, indices, names []string) (map[string]Field, error) {
	fields := map[string]Field{}
	if len(indices) == 0 {
		return fields, nil
	}
	expected, err := c.Indices(ctx, indices...)
	if err != nil || len(expected) == 0 {
		return fields, err
	}
	var answer struct {
		Indices []string
		Fields  map[string]map[string]struct{ Aggregatable bool }
	}
	err = c.doJSON(ctx, func() esapi.Request {
		return esapi.FieldCapsRequest{Index: indices, Fields: names, IgnoreUnavailable: new(true), AllowNoIndices: new(true)}
	}, &answer)
	if err == nil {
		err = c.confirmEmpty(ctx, expected, answer.Indices)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the fields of %s: %w", strings.Join(indices, ","), err)
	}
	for name, types := range answer.Fields {
		dates, docValues, only := 0, true, ""
		for kind, capable := range types {
			if docValues = docValues && capable.Aggregatable; strings.HasPrefix(kind, "date") {
				dates++
			}
			if len(types) == 1 && docValues {
				only = kind
			}
		}
		fields[name] = Field{DocValues: docValues && (dates == 0 || dates == len(types)), Date: dates > 0, Type: only}
	}
	return fields, nil
}

// confirmEmpty checks the indices that an answer left out. The engine gives no error for one whose
// shards are down, as they are for a moment after a restart.
func (c *Client) confirmEmpty(ctx context.Context, expected map[string]string, answered []string) error {
	for _, name := range answered {
		delete(expected, name)
	}
	for name := range expected {
		if count, err := c.Count(ctx, []string{name}, All()); err != nil || count > 0 {
			return cmp.Or(err, fmt.Errorf("%w: it leaves out %s", ErrPartial, name))
		}
	}
	return nil
}
