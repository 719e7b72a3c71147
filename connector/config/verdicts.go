package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"malrisk/connector/files"
	"malrisk/scoring/classify"
)

var (
	wholeHash = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	// labelHeadings name the label's column, the likeliest first.
	labelHeadings = []string{"label", "category", "verdict", "class", "family"}
)

// LoadVerdicts reads a CSV file of hash and label. With more than these two columns, a heading must
// name the label's. Of two verdicts on one hash the later counts.
func LoadVerdicts(path string) (classify.Verdicts, error) {
	if path == "" {
		return nil, nil
	}
	content, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	sheet := verdictSheet{verdicts: classify.Verdicts{}, labelColumn: -1}
	for i, line := range lineBreak.Split(strings.ToLower(string(content)), -1) {
		if err := sheet.add(strings.Trim(line, " ")); err != nil {
			return nil, files.Wrap(fmt.Sprintf("%s:%d", path, i+1), err)
		}
	}
	if len(sheet.verdicts) == 0 && sheet.labelColumn < 0 && sheet.hasText {
		return nil, files.Wrap(path, errors.New("no line has a hash and a label"))
	}
	return sheet.verdicts, nil
}

type verdictSheet struct {
	verdicts    classify.Verdicts
	labelColumn int
	hasText     bool
}

func (s *verdictSheet) add(line string) error {
	cells := splitCells(line)
	if strings.HasPrefix(line, "#") || strings.Join(cells, "") == "" {
		return nil
	}
	s.hasText = true
	hashes := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !wholeHash.MatchString(cell) })
	if len(hashes) == 0 {
		return s.addHeading(line, cells)
	}
	label, err := s.label(cells)
	for _, hash := range hashes {
		s.verdicts[hash] = label
	}
	return err
}

// addHeading takes a line without a hash: a title or the headings, when it comes before the verdicts.
func (s *verdictSheet) addHeading(line string, cells []string) error {
	for _, heading := range labelHeadings {
		if column := slices.Index(cells, heading); column >= 0 && !hashLike.MatchString(line) {
			s.labelColumn = column
			return nil
		}
	}
	if len(s.verdicts) > 0 || hashLike.MatchString(line) {
		return errors.New("no cell of this line is an MD5, SHA-1 or SHA-256")
	}
	return nil
}

func (s *verdictSheet) label(cells []string) (string, error) {
	if s.labelColumn >= 0 {
		cells = cells[min(s.labelColumn, len(cells)):min(s.labelColumn+1, len(cells))]
	}
	switch cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" || wholeHash.MatchString(cell) }); len(cells) {
	case 0:
		return "", errors.New("the hash has no label")
	case 1:
		return cells[0], nil
	}
	return "", errors.New(`several cells could be the label: put the heading "label" above the right column`)
}

// splitCells splits at the first separator outside quotes.
func splitCells(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.LazyQuotes = true
	if found := firstSeparator.FindStringSubmatch(line); found != nil {
		reader.Comma = rune(found[1][0])
	}
	cells, _ := reader.Read() // with lazy quotes, only an empty line fails
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), `"`))
	}
	return cells
}

var firstSeparator = regexp.MustCompile(`^(?:"[^"]*"|[^",;|\t])*([,;|\t])`)
