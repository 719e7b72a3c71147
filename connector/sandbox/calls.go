package sandbox

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"malrisk/scoring"
)

func (r *Report) readBehavior(d *jx.Decoder) error {
	return r.expect(d, jx.Object, "behavior", func() error {
		return fields(d, func(key []byte) error {
			switch string(key) {
			case "processes":
				return r.expect(d, jx.Array, "processes", func() error {
					return items(d, func() error { return r.readProcess(d) })
				})
			case "summary":
				return r.readSummary(d)
			case "apistats":
				return fields(d, func([]byte) error { return r.readCounts(d, "apistats") })
			}
			return d.Skip()
		})
	})
}

// AddChunk reads the next of CAPE's call chunks, which has the shape of a process.
func (r *Report) AddChunk(chunk *jx.Decoder) error { return r.readProcess(chunk) }

func (r *Report) readProcess(d *jx.Decoder) error {
	return fields(d, func(key []byte) error {
		switch string(key) {
		case "calls":
			return r.expect(d, jx.Array, "calls", func() error {
				return items(d, func() error {
					if d.Next() == jx.Object {
						return r.AddCall(d)
					}
					return texts(d, &r.ChunkIDs)
				})
			})
		case "environ":
			return field(d, "ComputerName", func() error { return texts(d, &r.sample.Run.Guest.Names) })
		}
		return d.Skip()
	})
}

// AddCall reads the next call.
func (r *Report) AddCall(d *jx.Decoder) error {
	var called *api
	var repeated int
	arguments := r.behavior.scratch[:0]
	err := fields(d, func(key []byte) error {
		switch string(key) {
		case "api":
			name, err := scalar(d)
			called = r.behavior.api(name)
			return err
		case "repeated":
			return integer(d, &repeated)
		case "arguments":
			// The name usually comes first, and most calls' arguments are of no interest.
			if called == nil || called.wanted != nil {
				return readArguments(d, called, &arguments)
			}
		}
		return d.Skip()
	})
	if called != nil {
		r.behavior.call(called, arguments, 1+max(0, repeated))
	}
	r.behavior.scratch = arguments
	return err
}

// readArguments reads Cuckoo's object, or CAPE's list of {name, value} in either order.
func readArguments(d *jx.Decoder, called *api, into *[]scoring.Field) error {
	var name, value []byte
	keep := func() {
		name = slices.DeleteFunc(name, func(c byte) bool { return c == '_' })
		if called == nil || slices.ContainsFunc(called.wanted, func(wanted string) bool { return strings.EqualFold(wanted, string(name)) }) {
			*into = append(*into, scoring.Field{Name: strings.ToLower(string(name)), Value: eventValue(value)})
		}
	}
	load := func(buffer *[]byte) error {
		content, err := scalar(d)
		*buffer = append((*buffer)[:0], content[:min(len(content), maxValue)]...)
		return err
	}
	if d.Next() == jx.Object {
		return fields(d, func(key []byte) error {
			name = append(name[:0], key...)
			defer keep()
			return load(&value)
		})
	}
	return items(d, func() error {
		name, value = name[:0], value[:0]
		defer keep()
		return fields(d, func(key []byte) error {
			switch string(key) {
			case "name":
				return load(&name)
			case "value":
				return load(&value)
			}
			return d.Skip()
		})
	})
}
