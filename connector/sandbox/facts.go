package sandbox

import (
	"strings"

	"malrisk/scoring"
)

// numberFact is nil unless the fact at path is a number.
func (r *Report) numberFact(path string) *float64 {
	if value, ok := parseNumber(r.facts[path]); ok {
		return &value
	}
	return nil
}

// fileFacts lists the facts that fileAt needs.
func fileFacts(path string) []string {
	return []string{path + ".md5", path + ".sha1", path + ".sha256", path + ".size"}
}

// fileAt returns the hashes and size in the object at path.
func (r *Report) fileAt(path string) scoring.File {
	hash := func(key string) string { return strings.ToLower(strings.TrimSpace(r.facts[path+key])) }
	size, _ := parseNumber(r.facts[path+".size"])
	return scoring.File{MD5: hash(".md5"), SHA1: hash(".sha1"), SHA256: hash(".sha256"), Size: int64(size)}
}
