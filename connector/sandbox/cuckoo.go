package sandbox

import (
	"strings"

	"github.com/go-faster/jx"

	"malrisk/scoring"
)

// cuckoo is Cuckoo 0.4 to 2.0. Its sections are also those of its descendants.
var cuckoo = format{
	name: "cuckoo",
	// The Elasticsearch reporter adds the last two.
	facts: []string{"target.url", "task_id", "report_time"},
	sections: map[string]section{
		"info.id":            func(r *Report, d *jx.Decoder) error { return text(d, &r.sample.Run.Task) },
		"info.version":       func(r *Report, d *jx.Decoder) error { return text(d, &r.sample.Run.Version) },
		"info.started":       func(r *Report, d *jx.Decoder) error { return readTime(d, &r.started) },
		"info.ended":         func(r *Report, d *jx.Decoder) error { return readTime(d, &r.ended) },
		"info.score":         (*Report).readScore,
		"info.machine.name":  func(r *Report, d *jx.Decoder) error { return texts(d, &r.sample.Run.Guest.Names) },
		"info.machine.ip":    func(r *Report, d *jx.Decoder) error { return texts(d, &r.sample.Run.Guest.Addresses) },
		"target.file":        (*Report).readTargetFile,
		"behavior":           (*Report).readBehavior,
		"dropped":            (*Report).readDropped,
		"debug.errors":       readFailure,
		"virustotal.scans":   (*Report).readLabels,
		"virustotal.results": (*Report).readLabels,

		"signatures.name":            func(r *Report, d *jx.Decoder) error { return text(d, &r.signature.Name) },
		"signatures.severity":        func(r *Report, d *jx.Decoder) error { return integer(d, &r.signature.Severity) },
		"signatures.categories":      readSignatureCategories,
		"signatures.ttp":             readSignatureTechniques,
		"signatures.ttps":            readSignatureTechniques,
		"signatures.marks.call.time": readSignatureTime,

		"network.hosts":          readHosts,
		"network.hosts.ip":       readHosts,
		"network.dead_hosts":     readHosts,
		"network.domains.domain": readHosts,
		"network.dns.request":    readHosts,
		"network.dns.hostname":   readHosts,
		"network.http.uri":       readURLs,
		"network.tcp.src":        readSender,
		"network.udp.src":        readSender,

		// Version 0.4 has no "target".
		"file": (*Report).readTargetFile,
		// The Elasticsearch reporter moves the summary to the top.
		"summary": (*Report).readSummary,
	},
	types:      map[string]jx.Type{"info": jx.Object, "target": jx.Object, "signatures": jx.Array},
	ends:       map[string]func(*Report){"signatures": (*Report).keepSignature},
	recognises: isAnalysis,
	settle:     settleCuckoo,
}

// isAnalysis wants two of three: a task, a target, results. Any one is common in other JSON.
func isAnalysis(r *Report) bool {
	task := r.started != "" || r.sample.Run.Task != ""
	target := r.sample.Subject() != "" && (r.seen["target"] || r.seen["file"]) || r.facts["target.url"] != ""
	results := r.seen["behavior"] || r.seen["signatures"]
	return task && target || results && (task || target)
}

// isIndexedCalls recognises CAPE's chunks of calls, and Cuckoo's single calls.
func isIndexedCalls(r *Report) bool {
	return r.seen["pid"] && r.seen["calls"] || r.facts["report_time"] != "" && !r.seen["info"] && !r.seen["target"]
}

func settleCuckoo(r *Report) error {
	r.sample.Target.URL, r.Indexing.Task, r.Indexing.Time = r.facts["target.url"], r.facts["task_id"], r.facts["report_time"]
	return nil
}

// readTime also unwraps MongoDB's {"$date": time} and {"$date": {"$numberLong": time}}.
func readTime(d *jx.Decoder, into *string) error {
	if d.Next() == jx.Object {
		return fields(d, func([]byte) error { return readTime(d, into) })
	}
	return text(d, into)
}

func (r *Report) readScore(d *jx.Decoder) error {
	score, ok, err := number(d)
	if ok {
		r.sample.Run.Score = &score
	}
	return err
}

func (r *Report) readTargetFile(d *jx.Decoder) error {
	return fields(d, func(key []byte) error {
		if string(key) == "virustotal" {
			return sameAs("virustotal")(r, d)
		}
		return readFileField(d, key, &r.sample.Target.File)
	})
}

func (r *Report) readDropped(d *jx.Decoder) error {
	return items(d, func() error {
		var file scoring.File
		err := fields(d, func(key []byte) error { return readFileField(d, key, &file) })
		r.dropped(file)
		return err
	})
}

// maxDropped bounds the digest of a sample that drops, or encrypts, thousands of files.
const maxDropped = 200

func (r *Report) dropped(file scoring.File) {
	if file.MD5+file.SHA1+file.SHA256 != "" && len(r.sample.Dropped) < maxDropped {
		r.sample.Dropped = append(r.sample.Dropped, file)
	}
}

func readFileField(d *jx.Decoder, key []byte, file *scoring.File) error {
	switch string(key) {
	case "name":
		// CAPE lists every name of a dropped file.
		return items(d, func() error { return text(d, &file.Name) })
	case "type":
		return text(d, &file.Type)
	case "size":
		return integer(d, &file.Size)
	case "md5":
		return hash(d, &file.MD5)
	case "sha1":
		return hash(d, &file.SHA1)
	case "sha256":
		return hash(d, &file.SHA256)
	}
	return d.Skip()
}

func hash(d *jx.Decoder, into *string) error {
	err := text(d, into)
	*into = strings.ToLower(strings.TrimSpace(*into))
	return err
}

// readFailure keeps the first line of the first error.
func readFailure(r *Report, d *jx.Decoder) error {
	return eachText(d, func(failure string) {
		if r.sample.Run.Failure == "" {
			r.sample.Run.Failure, _, _ = strings.Cut(strings.TrimSpace(failure), "\n")
		}
	})
}
