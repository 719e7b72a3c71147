package sandbox

import (
	"errors"
	"fmt"

	"github.com/go-faster/jx"
)

// trace is the sandbox-neutral input: an id with API names in order, or with counts.
var trace = format{
	name: "trace",
	sections: map[string]section{
		"id":     func(r *Report, d *jx.Decoder) error { return text(d, &r.sample.Target.TraceID) },
		"label":  func(r *Report, d *jx.Decoder) error { return text(d, &r.sample.Label) },
		"calls":  (*Report).readTraceCalls,
		"counts": func(r *Report, d *jx.Decoder) error { return r.readCounts(d, "counts") },
	},
	recognises: func(r *Report) bool {
		if r.sample.Target.TraceID != "" && (r.seen["calls"] || r.seen["counts"]) {
			return true
		}
		// Whatever else this is, a stray "id" or "label" must not name it.
		r.sample.Target.TraceID, r.sample.Label = "", ""
		return false
	},
}

func (r *Report) readTraceCalls(d *jx.Decoder) error {
	return r.expect(d, jx.Array, "calls", func() error {
		return items(d, func() error {
			if d.Next() != jx.String {
				r.reject(errors.New(`"calls" should hold API names only`))
				return d.Skip()
			}
			name, err := d.StrBytes()
			r.behavior.call(r.behavior.api(name), nil, 1)
			return err
		})
	})
}

func (r *Report) readCounts(d *jx.Decoder, name string) error {
	return r.expect(d, jx.Object, name, func() error {
		return fields(d, func(token []byte) error {
			count, ok, err := number(d)
			if !ok || count < 0 {
				r.reject(fmt.Errorf("%q should hold counts, but %.60q has none", name, token))
			} else if count > 0 {
				r.behavior.api(token).tallied += max(1, int(count))
			}
			return err
		})
	})
}
