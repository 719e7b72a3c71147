package sandbox

import (
	"strings"

	"github.com/go-faster/jx"

	"malrisk/scoring"
)

// cuckoo is Cuckoo 0.4 to 2.0. Its sections are also those of its descendants.
var cuckoo = format{
	name: "cuckoo",
	sections: map[string]section{
		"info":       (*Report).readInfo,
		"target":     (*Report).readTarget,
		"behavior":   (*Report).readBehavior,
		"signatures": (*Report).readSignatures,
		"network":    (*Report).readNetwork,
		"dropped":    (*Report).readDropped,
		"virustotal": (*Report).readScan,
		"debug":      (*Report).readDebug,
		// Version 0.4 has no "target".
		"file": (*Report).readTargetFile,
		// The Elasticsearch reporter moves the summary to the top, and adds the other two.
		"summary":     (*Report).readSummary,
		"task_id":     func(r *Report, d *jx.Decoder) error { return text(d, &r.Indexing.Task) },
		"report_time": func(r *Report, d *jx.Decoder) error { return text(d, &r.Indexing.Time) },
	},
	recognises: isAnalysis,
}

// isAnalysis wants two of three: a task, a target, results. Any one is common in other JSON.
func isAnalysis(r *Report) bool {
	task := r.started != "" || r.sample.Run.Task != ""
	target := (r.seen["target"] || r.seen["file"]) && r.sample.Subject() != ""
	results := r.seen["behavior"] || r.seen["signatures"]
	return task && target || results && (task || target)
}

func (r *Report) readInfo(d *jx.Decoder) error {
	run := &r.sample.Run
	return r.expect(d, jx.Object, "info", func() error {
		return fields(d, func(key []byte) error {
			switch string(key) {
			case "id":
				return text(d, &run.Task)
			case "version":
				return text(d, &run.Version)
			case "started":
				return text(d, &r.started)
			case "ended":
				return text(d, &r.ended)
			case "score":
				return r.readScore(d)
			case "machine":
				return r.readMachine(d)
			}
			return d.Skip()
		})
	})
}

func (r *Report) readMachine(d *jx.Decoder) error {
	guest := &r.sample.Run.Guest
	return fields(d, func(key []byte) error {
		switch string(key) {
		case "name":
			return texts(d, &guest.Names)
		case "ip":
			return texts(d, &guest.Addresses)
		}
		return d.Skip()
	})
}

func (r *Report) readScore(d *jx.Decoder) error {
	score, ok, err := number(d)
	if ok {
		r.sample.Run.Score = &score
	}
	return err
}

func (r *Report) readTarget(d *jx.Decoder) error {
	return r.expect(d, jx.Object, "target", func() error {
		return fields(d, func(key []byte) error {
			switch string(key) {
			case "file":
				return r.readTargetFile(d)
			case "url":
				return text(d, &r.sample.Target.URL)
			}
			return d.Skip()
		})
	})
}

func (r *Report) readTargetFile(d *jx.Decoder) error {
	return fields(d, func(key []byte) error {
		if string(key) == "virustotal" {
			return r.readScan(d)
		}
		return readFileField(d, key, &r.sample.Target.File)
	})
}

// maxDropped bounds the digest of a sample that drops, or encrypts, thousands of files.
const maxDropped = 200

func (r *Report) readDropped(d *jx.Decoder) error {
	return items(d, func() error {
		var file scoring.File
		err := fields(d, func(key []byte) error { return readFileField(d, key, &file) })
		if file.MD5+file.SHA1+file.SHA256 != "" && len(r.sample.Dropped) < maxDropped {
			r.sample.Dropped = append(r.sample.Dropped, file)
		}
		return err
	})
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
	*into = strings.ToLower(*into)
	return err
}

func (r *Report) readDebug(d *jx.Decoder) error {
	return field(d, "errors", func() error {
		var failures []string
		err := texts(d, &failures)
		if len(failures) > 0 {
			r.sample.Run.Failure, _, _ = strings.Cut(strings.TrimSpace(failures[0]), "\n")
		}
		return err
	})
}
