package sandbox

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"malrisk/scoring"
	"malrisk/scoring/label"
)

// maxSignatures is above the number that the community repositories hold together.
const maxSignatures = 5000

func (r *Report) keepSignature() {
	if r.signature.Name != "" && len(r.sample.Signatures) < maxSignatures {
		r.sample.Signatures = append(r.sample.Signatures, r.signature)
	}
	r.signature = scoring.Signature{}
}

func readSignatureCategories(r *Report, d *jx.Decoder) error {
	return texts(d, &r.signature.Categories)
}

// readSignatureTechniques reads a list of ids, or an object that has them as its keys.
func readSignatureTechniques(r *Report, d *jx.Decoder) error {
	if d.Next() != jx.Object {
		return texts(d, &r.signature.Techniques)
	}
	return fields(d, func(id []byte) error {
		r.signature.Techniques = listed(r.signature.Techniques, string(id))
		return d.Skip()
	})
}

func readSignatureTime(r *Report, d *jx.Decoder) error {
	seconds, ok, err := number(d)
	if ok && (r.signature.Time == 0 || seconds < r.signature.Time) {
		r.signature.Time = seconds
	}
	return err
}

func readDetection(r *Report, d *jx.Decoder) error { return texts(d, &r.sample.Detections) }

// familyTag starts the category of a signature that recognises a family.
const familyTag = "family:"

// nameFamilies makes detections of such signatures, and of the kinds of malware that they are tagged
// with. They take the tag as their name, so that one rule knows them all.
func (r *Report) nameFamilies() {
	var families, kinds []string
	for i := range r.sample.Signatures {
		signature := &r.sample.Signatures[i]
		at := slices.IndexFunc(signature.Categories, func(tag string) bool { return strings.HasPrefix(tag, familyTag) })
		if at < 0 {
			continue
		}
		signature.Name = signature.Categories[at]
		families = listed(families, strings.TrimPrefix(signature.Name, familyTag))
		for _, tag := range signature.Categories {
			if family, kind := label.Name(tag); family == "" && kind != "" {
				kinds = listed(kinds, tag)
			}
		}
	}
	for _, name := range slices.Concat(families, kinds) {
		r.sample.Detections = listed(r.sample.Detections, name)
	}
}
