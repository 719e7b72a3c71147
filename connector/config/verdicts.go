package config

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"malrisk/connector/files"
	"malrisk/scoring/classify"
)

// Verdicts has labels as they were written, by lower-case hash or trace id.
type Verdicts = classify.Verdicts

var (
	wholeHash = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)
	// The headings that name a column, the likeliest first.
	labelHeadings = []string{"label", "truth", "category", "verdict", "class", "family"}
	hashHeadings  = []string{"sha256", "sha-256", "hash", "sha1", "sha-1", "md5"}
	idHeadings    = []string{"id", "trace", "trace id", "trace_id"}
)

// The limits on a sheet, which takes many times its size once it is split.
const (
	maxVerdicts     = 16 << 20
	maxVerdictLines = 250_000
	maxVerdictCells = 2_000_000
	separators      = ",;\t| "
)

// LoadVerdicts reads a CSV file of hash, or trace id, and label. With more than these two columns, a
// heading must name the label's. A row with an empty label is skipped; rows that disagree are an error.
func LoadVerdicts(path string) (Verdicts, error) {
	if path == "" {
		return nil, nil
	}
	content, err := files.ReadUpTo(path, maxVerdicts)
	if err != nil {
		return nil, err
	}
	if content = unixLines(content); tooManyCells(content) {
		return nil, files.Wrap(path, errors.New("past the limit of 250,000 lines or 2,000,000 cells"))
	}
	rows := splitRows(content)
	sheet, body := newVerdictSheet(rows)
	for _, row := range body {
		if err := sheet.add(row); err != nil {
			return nil, files.Wrap(fmt.Sprintf("%s:%d", path, row.line), err)
		}
	}
	if len(sheet.verdicts) == 0 && sheet.labelColumn < 0 && len(rows) > 0 {
		return nil, files.Wrap(path, errors.New("no line has a hash and a label"))
	}
	return sheet.verdicts, nil
}

type verdictSheet struct {
	verdicts Verdicts
	lines    map[string]int
	// A column is -1 when it is not known. Without idColumn, each hash in a row is a key.
	labelColumn, idColumn, hashColumn int
}

// newVerdictSheet also returns the rows below any titles and headings.
func newVerdictSheet(rows []sheetRow) (*verdictSheet, []sheetRow) {
	s := &verdictSheet{verdicts: Verdicts{}, lines: map[string]int{}, labelColumn: -1, idColumn: -1, hashColumn: -1}
	firstHash := slices.IndexFunc(rows, func(row sheetRow) bool { return slices.ContainsFunc(row.lower, hashLike.MatchString) })
	above := rows
	if firstHash >= 0 {
		above = rows[:firstHash]
	}
	for i, row := range slices.Backward(above) {
		if s.labelColumn = row.column(labelHeadings); s.labelColumn >= 0 {
			if s.hashColumn = row.column(hashHeadings); s.hashColumn < 0 {
				s.idColumn = row.column(idHeadings)
			}
			return s, rows[i+1:]
		}
	}
	if firstHash < 0 {
		s.idColumn = 0
		return s, slices.DeleteFunc(slices.Clone(rows), func(row sheetRow) bool { return len(row.cells) < 2 })
	}
	return s, rows[firstHash:]
}

func (s *verdictSheet) add(row sheetRow) error {
	keys := s.keys(row)
	label, err := s.label(row, keys)
	label = norm.NFKC.String(label) // East Asian keyboards type "benign" in full-width letters.
	switch {
	case s.labelColumn >= 0 && (label == "" || row.column(labelHeadings) == s.labelColumn):
		return nil
	case len(keys) == 0:
		return errors.New(`no cell of this line is an MD5, SHA-1 or SHA-256; trace ids need the heading "id"`)
	case strings.ContainsRune(label+strings.Join(keys, ""), utf8.RuneError):
		return errNotUTF8
	case err != nil || label == "":
		return err
	}
	for _, key := range keys {
		if earlier, found := s.verdicts[key]; found && !strings.EqualFold(earlier, label) {
			return fmt.Errorf("%s is %q here and %q on line %d: keep one of them", key, label, earlier, s.lines[key])
		}
		s.verdicts[key], s.lines[key] = label, row.line
	}
	return nil
}

// keys are the row's trace id, or its hash. Other hashes beside a named one may be a parent's or an imphash.
func (s *verdictSheet) keys(row sheetRow) []string {
	hashes := row.hashes()
	if named := strings.ToLower(row.cell(s.hashColumn)); slices.Contains(hashes, named) {
		return []string{named}
	}
	if id := strings.ToLower(row.cell(s.idColumn)); id != "" && !slices.Contains(hashes, id) {
		return append(hashes, id)
	}
	return hashes
}

func (s *verdictSheet) label(row sheetRow, keys []string) (string, error) {
	if s.labelColumn >= 0 {
		return row.cell(s.labelColumn), nil
	}
	others := slices.DeleteFunc(slices.Clone(row.cells), func(cell string) bool { return cell == "" || slices.Contains(keys, strings.ToLower(cell)) })
	if len(others) > 1 {
		return "", errors.New(`several cells could be the label: put the heading "label" above the right column`)
	}
	return strings.Join(others, ""), nil
}

type sheetRow struct {
	line         int
	cells, lower []string
}

func (r sheetRow) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r sheetRow) column(headings []string) int {
	for _, heading := range headings {
		if column := slices.Index(r.lower, heading); column >= 0 {
			return column
		}
	}
	return -1
}

func (r sheetRow) hashes() []string {
	return slices.DeleteFunc(slices.Clone(r.lower), func(cell string) bool { return !wholeHash.MatchString(cell) })
}

func tooManyCells(content []byte) bool {
	return bytes.Count(content, []byte("\n")) > maxVerdictLines ||
		slices.ContainsFunc([]byte(separators), func(separator byte) bool { return bytes.Count(content, []byte{separator}) > maxVerdictCells })
}

// splitRows takes the separator that sets the most hashes apart, or else splits the most lines.
func splitRows(content []byte) (best []sheetRow) {
	bestFit := -1
	for _, separator := range separators {
		rows, fit := splitAt(content, separator), 0
		for _, row := range rows {
			if len(row.cells) > 1 && len(row.hashes()) > 0 {
				fit += len(content)
			} else if len(row.cells) > 1 && separator != ' ' {
				fit++
			}
		}
		if fit > bestFit {
			best, bestFit = rows, fit
		}
	}
	return best
}

func splitAt(content []byte, separator rune) (rows []sheetRow) {
	reader := csv.NewReader(bytes.NewReader(content))
	reader.Comma, reader.Comment, reader.LazyQuotes, reader.FieldsPerRecord = separator, '#', true, -1
	reader.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := reader.Read()
		if err != nil { // With lazy quotes and any number of fields, only the end fails.
			return rows
		}
		row := sheetRow{cells: cells}
		row.line, _ = reader.FieldPos(0)
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
			row.lower = append(row.lower, strings.ToLower(cells[i]))
		}
		if strings.Join(cells, "") != "" {
			rows = append(rows, row)
		}
	}
}

func unixLines(content []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
