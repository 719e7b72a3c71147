package flowmeter

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"malrisk/connector/files"
	"malrisk/scoring"
	"malrisk/scoring/intrusion"
	"malrisk/scoring/ml/parallel"
)

const (
	// maxLine is a thousand times a usual row.
	maxLine = 1 << 20
	// maxTitleLines may stand above the headings.
	maxTitleLines = 20
)

// blockSize is how many lines are parsed at once, on all cores; fewer if they make blockBytes.
const blockSize, blockBytes = 2048, 4 << 20

// A sheet is a file that is being read.
type sheet struct {
	*header
	set *intrusion.Set

	// The first of the block's rows, as many as are waiting, have a line but are not parsed yet.
	block          []row
	waiting, bytes int

	rows, bad int
	firstBad  error
	undated   bool
}

func readCSV(text io.Reader, set *intrusion.Set) error {
	lines, s, number := bufio.NewScanner(text), &sheet{set: set}, 0
	lines.Buffer(nil, maxLine)
	for s.bad < files.MaxBadLines && lines.Scan() {
		if number++; s.header != nil {
			s.queue(number, lines.Text())
		} else if number > maxTitleLines {
			break
		} else if err := s.findHeader(lines.Text()); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	s.flush()
	s.keepOrderIfUndated()
	switch {
	case lines.Err() != nil:
		return fmt.Errorf("line %d: %w", number+1, lines.Err())
	case s.header == nil:
		return errNoHeader
	case s.bad >= files.MaxBadLines:
		return fmt.Errorf("%w; the first is %w", files.ErrTooManyBadLines, s.firstBad)
	case s.bad > 0:
		return fmt.Errorf("%d of %d rows can't be read; the first is %w", s.bad, s.rows, s.firstBad)
	}
	return nil
}

func (s *sheet) findHeader(line string) (err error) {
	if strings.Contains(line, "\r") {
		return errors.New("the lines end in a bare carriage return: save the file with Unix or Windows line ends")
	}
	for _, separator := range []string{",", ";", "\t", "|"} {
		if cells := split(line, separator, nil); isHeader(cells) {
			for blank(cells[len(cells)-1:]) {
				cells = cells[:len(cells)-1]
			}
			if s.header, err = newHeader(cells, separator); err == nil {
				s.describeSet()
			}
			return err
		}
	}
	return nil
}

func (s *sheet) describeSet() {
	s.set.Measures = s.names
	if s.source.port == absent {
		s.set.Lacks = append(s.set.Lacks, intrusion.SourcePort)
	}
	if s.protocol == absent {
		s.set.Lacks = append(s.set.Lacks, intrusion.Transport)
	}
}

func (s *sheet) queue(number int, line string) {
	if s.waiting == len(s.block) {
		s.block = append(s.block, row{header: s.header})
	}
	s.block[s.waiting].lineNumber, s.block[s.waiting].line = number, line
	if s.waiting, s.bytes = s.waiting+1, s.bytes+len(line); s.waiting == blockSize || s.bytes >= blockBytes {
		s.flush()
	}
}

func (s *sheet) flush() {
	const taskSize = 64
	tasks := slices.Collect(slices.Chunk(s.block[:s.waiting], taskSize))
	parallel.For(len(tasks), func(t int) {
		var cells []string
		for i := range tasks[t] {
			r := &tasks[t][i]
			cells = split(r.line, s.separator, cells)
			r.parse(cells)
		}
	})
	for i := range s.waiting {
		if r := &s.block[i]; !r.ignored {
			s.add(r)
		}
		s.block[i].line = ""
	}
	s.waiting, s.bytes = 0, 0
}

func (s *sheet) add(r *row) {
	if s.rows++; r.err != nil {
		s.bad, s.firstBad = s.bad+1, cmp.Or(s.firstBad, fmt.Errorf("line %d: %w", r.lineNumber, r.err))
		return
	}
	if r.flow.ID == "" {
		r.flow.ID = strconv.Itoa(s.rows)
	}
	if r.flow.Time.IsZero() && !s.undated {
		s.undated, s.set.UnreadTime = true, scoring.Shorten(r.stamp, 40)
	}
	s.set.Add(&r.flow, r.measured...)
}

// split takes each line alone, so that a stray quote can't swallow the rows after it. It may reuse cells.
func split(line, separator string, cells []string) []string {
	if !strings.Contains(line, `"`) {
		return slices.AppendSeq(cells[:0], strings.SplitSeq(line, separator))
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator[0]), true, separator != "\t"
	cells, _ = reader.Read() // with lazy quotes, only an empty line fails
	return cells
}

// keepOrderIfUndated drops all times if one is missing, which leaves the flows in the file's order.
func (s *sheet) keepOrderIfUndated() {
	for i := 0; s.undated && i < len(s.set.Flows); i++ {
		s.set.Flows[i].Time = time.Time{}
	}
}
