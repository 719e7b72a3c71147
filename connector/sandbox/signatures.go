package sandbox

import (
	"github.com/go-faster/jx"

	"malrisk/scoring"
)

// maxSignatures is above the number that the community repositories hold together.
const maxSignatures = 5000

func (r *Report) readSignatures(d *jx.Decoder) error {
	return r.expect(d, jx.Array, "signatures", func() error {
		return items(d, func() error {
			signature, err := readSignature(d)
			if signature.Name != "" && len(r.sample.Signatures) < maxSignatures {
				r.sample.Signatures = append(r.sample.Signatures, signature)
			}
			return err
		})
	})
}

func readSignature(d *jx.Decoder) (signature scoring.Signature, err error) {
	err = fields(d, func(key []byte) error {
		switch string(key) {
		case "name":
			return text(d, &signature.Name)
		case "severity":
			return integer(d, &signature.Severity)
		case "categories":
			return texts(d, &signature.Categories)
		case "ttps":
			return texts(d, &signature.Techniques)
		case "ttp":
			return fields(d, func(id []byte) error {
				signature.Techniques = append(signature.Techniques, scoring.Shorten(string(id), maxText))
				return d.Skip()
			})
		case "marks":
			return items(d, func() error { return readMark(d, &signature) })
		}
		return d.Skip()
	})
	return signature, err
}

func readMark(d *jx.Decoder, signature *scoring.Signature) error {
	return field(d, "call", func() error {
		return field(d, "time", func() error {
			seconds, ok, err := number(d)
			if ok && (signature.Time == 0 || seconds < signature.Time) {
				signature.Time = seconds
			}
			return err
		})
	})
}
