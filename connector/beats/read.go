package beats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"malrisk/connector/files"
	"malrisk/scoring"
)

// maxLine is far above any event that Beats send.
const maxLine = 16 << 20

// ErrNoEvents says that a stream is something other than Beats events.
var ErrNoEvents = errors.New("no Beats events: expected one JSON object a line, each with @timestamp")

// Read passes each observation of an NDJSON stream to use, which must not keep the pointers.
// Lines that are not JSON cost only themselves: the error, at the end, names the first.
func (p *Parser) Read(r io.Reader, use func(*scoring.Observation)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	var firstBad error
	var number, documents, bad int
	undated := p.Tally.Skipped[NoTime]
	for bad < files.MaxBadLines && lines.Scan() {
		number++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		documents++
		observation, err := p.Parse(line)
		if observation != nil {
			use(observation)
		} else if err != nil {
			if bad++; firstBad == nil {
				firstBad = fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	switch {
	case lines.Err() != nil:
		return fmt.Errorf("line %d: %w", number+1, lines.Err())
	case bad == files.MaxBadLines:
		return fmt.Errorf("%w; the first is %w", files.ErrTooManyBadLines, firstBad)
	case documents == bad+p.Tally.Skipped[NoTime]-undated:
		return ErrNoEvents
	case bad > 0:
		return fmt.Errorf("%d of %d lines are not JSON; the first is %w", bad, documents, firstBad)
	}
	return nil
}

// ReadFlows passes each record that has both ends of a connection to use, as Read does.
func ReadFlows(r io.Reader, use func(*scoring.Flow)) (Tally, error) {
	parser := Parser{FlowsOnly: true}
	err := parser.Read(r, func(o *scoring.Observation) { use(o.Flow) })
	return parser.Tally, err
}

// Recognise reports whether the start of a file is that of Beats events.
func Recognise(start []byte) bool {
	var parser Parser
	for line := range bytes.Lines(start) {
		d := &parser.doc
		if _, err := parser.Parse(line); err == nil && (d.has(timestamp) || d.has(dataset) || d.has(category) || d.has(sourceIP)) {
			return true
		}
	}
	return false
}
