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

	"malrisk/scoring"
	"malrisk/scoring/intrusion"
)

const (
	// maxLine is a thousand times a usual row.
	maxLine = 1 << 20
	// maxTitleLines may stand above the headings.
	maxTitleLines = 20
)

// A sheet is a file that is being read.
type sheet struct {
	row
	set       *intrusion.Set
	separator string
	scratch   []string

	rows, bad int
	firstBad  error
	undated   bool
}

func readCSV(text io.Reader, set *intrusion.Set) error {
	lines, s, number := bufio.NewScanner(text), &sheet{set: set}, 0
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if number++; s.header != nil {
			s.add(number, lines.Text())
		} else if number > maxTitleLines {
			break
		} else if err := s.findHeader(lines.Text()); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	s.keepOrderIfUndated()
	switch {
	case lines.Err() != nil:
		return fmt.Errorf("line %d: %w", number+1, lines.Err())
	case s.header == nil:
		return errNoHeader
	case s.bad > 0:
		return fmt.Errorf("%d of %d rows can't be read; the first is %w", s.bad, s.rows, s.firstBad)
	}
	return nil
}

func (s *sheet) findHeader(line string) (err error) {
	if strings.Contains(line, "\r") {
		return errors.New("the lines end in a bare carriage return: save the file with Unix or Windows line ends")
	}
	for _, s.separator = range []string{",", ";", "\t", "|"} {
		if cells := slices.Clone(s.split(line)); isHeader(cells) {
			for blank(cells[len(cells)-1:]) {
				cells = cells[:len(cells)-1]
			}
			if s.header, err = newHeader(cells); err == nil {
				s.describeSet()
			}
			return err
		}
	}
	return nil
}

func (s *sheet) describeSet() {
	s.set.Measures, s.decimalComma = s.names, s.separator == ";"
	if s.source.port == absent {
		s.set.Lacks = append(s.set.Lacks, intrusion.SourcePort)
	}
	if s.protocol == absent {
		s.set.Lacks = append(s.set.Lacks, intrusion.Transport)
	}
}

// split takes each line alone, so that a stray quote can't swallow the rows after it.
func (s *sheet) split(line string) []string {
	if !strings.Contains(line, `"`) {
		s.scratch = slices.AppendSeq(s.scratch[:0], strings.SplitSeq(line, s.separator))
		return s.scratch
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(s.separator[0]), true, s.separator != "\t"
	cells, _ := reader.Read() // with lazy quotes, only an empty line fails
	return cells
}

func (s *sheet) add(number int, line string) {
	cells := s.split(line)
	if blank(cells) {
		return
	}
	err := s.parse(cells)
	if err != nil && len(cells) > s.cells[0] && cells[s.cells[0]] == s.headings[s.cells[0]] {
		return // files that were joined repeat their headings
	}
	if s.rows++; err != nil {
		s.bad, s.firstBad = s.bad+1, cmp.Or(s.firstBad, fmt.Errorf("line %d: %w", number, err))
		return
	}
	if s.flow.ID == "" {
		s.flow.ID = strconv.Itoa(s.rows)
	}
	if s.flow.Time.IsZero() && !s.undated {
		s.undated, s.set.UnreadTime = true, scoring.Shorten(s.text(s.time), 40)
	}
	s.set.Add(&s.flow, s.measured...)
}

// keepOrderIfUndated drops all times if one is missing, which leaves the flows in the file's order.
func (s *sheet) keepOrderIfUndated() {
	for i := 0; s.undated && i < len(s.set.Flows); i++ {
		s.set.Flows[i].Time = time.Time{}
	}
}
