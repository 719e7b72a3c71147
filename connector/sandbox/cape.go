package sandbox

import (
	"strings"

	"github.com/go-faster/jx"
)

// cape is CAPEv2.
var cape = format{
	name: "cape",
	sections: map[string]section{
		"detections": (*Report).readDetections,
		"ttps":       (*Report).readTechniques,
		"CAPE":       noted,
		// A chunk of calls has this.
		"pid": noted,
	},
	recognises: func(r *Report) bool {
		return isAnalysis(r) && (r.seen["CAPE"] || r.seen["detections"] || strings.Contains(r.sample.Run.Version, "CAPE"))
	},
}

// noted is the section whose presence is all that matters.
func noted(_ *Report, d *jx.Decoder) error { return d.Skip() }

// readDetections reads a family's name, or a list of {"family": name}.
func (r *Report) readDetections(d *jx.Decoder) error {
	name := func() error { return texts(d, &r.sample.Detections) }
	return items(d, func() error {
		if d.Next() == jx.Object {
			return field(d, "family", name)
		}
		return name()
	})
}

// readTechniques reads {id: signature}, or a list of {signature, ttp} or {signature, ttps}.
func (r *Report) readTechniques(d *jx.Decoder) error {
	if d.Next() == jx.Object {
		return fields(d, func(id []byte) error {
			var signature string
			err := text(d, &signature)
			r.techniques[signature] = append(r.techniques[signature], string(id))
			return err
		})
	}
	return items(d, func() error {
		var signature string
		var ids []string
		err := fields(d, func(key []byte) error {
			switch string(key) {
			case "signature":
				return text(d, &signature)
			case "ttp", "ttps":
				return texts(d, &ids)
			}
			return d.Skip()
		})
		r.techniques[signature] = append(r.techniques[signature], ids...)
		return err
	})
}
