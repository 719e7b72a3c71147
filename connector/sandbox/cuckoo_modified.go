package sandbox

import "github.com/go-faster/jx"

// cuckooModified is the fork that CAPE grew from.
var cuckooModified = format{
	name: "cuckoo-modified",
	sections: map[string]section{
		"malscore":  (*Report).readScore,
		"malfamily": func(r *Report, d *jx.Decoder) error { return texts(d, &r.sample.Detections) },
	},
	recognises: func(r *Report) bool { return isAnalysis(r) && (r.seen["malscore"] || r.seen["malfamily"]) },
}
