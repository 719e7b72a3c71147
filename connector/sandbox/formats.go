// Package sandbox reads sandbox reports and traces into digests, in one streaming pass.
package sandbox

import (
	"errors"
	"fmt"

	"github.com/go-faster/jx"
)

// formats lists what can be read. A document's format is known only once all of it has been
// read, so every format's sections are tried, and then the first format that recognises it wins.
var formats = []format{trace, cape, cuckooModified, cuckoo, antivirusScan}

type format struct {
	name string
	// sections read the top-level keys that this format brings. No two formats list the same key.
	sections   map[string]section
	recognises func(*Report) bool
}

type section func(*Report, *jx.Decoder) error

var sections = map[string]section{}

func init() {
	for _, format := range formats {
		for key, read := range format.sections {
			sections[key] = read
		}
	}
	// CAPE's and VirusTotal's web APIs wrap a document in "data"; a search hit wraps it in "_source".
	sections["data"], sections["_source"] = (*Report).readSections, (*Report).readSections
}

// ErrNotReport is returned for well-formed JSON of no known format.
var ErrNotReport = errors.New("not a sandbox report or a trace")

// ErrPartOfReport is the ErrNotReport of a document that a sandbox indexes beside a report, such
// as a chunk of its calls.
var ErrPartOfReport = fmt.Errorf("a part of a report, %w", ErrNotReport)
