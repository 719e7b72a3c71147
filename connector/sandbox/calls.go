package sandbox

import (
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
					return eachText(d, r.addChunkID)
				})
			})
		case "environ":
			return field(d, "ComputerName", func() error { return texts(d, &r.sample.Run.Guest.Names) })
		}
		return d.Skip()
	})
}

// maxChunks is 20 million calls.
const maxChunks = 200_000

func (r *Report) addChunkID(id string) {
	if len(r.ChunkIDs) < maxChunks {
		r.ChunkIDs = append(r.ChunkIDs, scoring.Shorten(id, maxListedText))
	}
}

// AddCall reads the next call.
func (r *Report) AddCall(d *jx.Decoder) error {
	var called *api
	var repeated int
	r.behavior.arguments = r.behavior.arguments[:0]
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
				return r.behavior.readArguments(d, called)
			}
		}
		return d.Skip()
	})
	if called != nil {
		r.behavior.call(called, r.behavior.arguments, 1+max(0, repeated))
	}
	return err
}

// readArguments reads Cuckoo's object, or CAPE's list of {name, value} in either order.
func (b *behavior) readArguments(d *jx.Decoder, called *api) error {
	if d.Next() == jx.Object {
		return fields(d, func(key []byte) error {
			name := called.field(key[:min(len(key), maxText)])
			if name == "" {
				return d.Skip()
			}
			defer b.keepArgument(name)
			return load(d, &b.value)
		})
	}
	return items(d, func() error {
		b.name, b.value = b.name[:0], b.value[:0]
		err := fields(d, func(key []byte) error {
			switch {
			case string(key) == "name":
				return load(d, &b.name)
			case string(key) == "value" && (len(b.name) == 0 || called.field(b.name) != ""):
				return load(d, &b.value)
			}
			return d.Skip()
		})
		if len(b.value) > 0 {
			b.keepArgument(called.field(b.name))
		}
		return err
	})
}

func (b *behavior) keepArgument(name string) {
	if name != "" && len(b.arguments) < maxArguments {
		b.arguments = append(b.arguments, scoring.Field{Name: name, Value: eventValue(b.value)})
	}
}
