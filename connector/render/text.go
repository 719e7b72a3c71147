package render

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Printed makes text safe for a terminal. Control and formatting characters, which could move the
// cursor or reverse a file name, are written as escapes.
func Printed(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

// allDigits prints a number exactly.
const allDigits = -1

func cell(value any, digits int) (text string, numeric bool) {
	switch value := value.(type) {
	case nil:
		return "", false
	case *float64:
		if value == nil {
			return "", true
		}
		return cell(*value, digits)
	case float64:
		return strconv.FormatFloat(value, 'f', digits, 64), true
	case int, int64:
		return fmt.Sprint(value), true
	case []string:
		return Printed(strings.Join(value, ", ")), false
	case time.Time:
		if value.IsZero() {
			return "", false
		}
		return value.UTC().Format(time.RFC3339), false
	}
	return Printed(fmt.Sprint(value)), false
}

// escaping writes JSON, a whole value at a time, with the control and formatting characters that
// encoding/json leaves raw as escapes. The value is the same, and safe in a terminal.
type escaping struct{ io.Writer }

func (e escaping) Write(encoded []byte) (int, error) {
	for rest := encoded; len(rest) > 0; {
		end := bytes.IndexFunc(rest, func(r rune) bool { return r >= unicode.MaxASCII && !unicode.IsGraphic(r) })
		if end < 0 {
			_, err := e.Writer.Write(rest)
			return len(encoded), err
		}
		r, size := utf8.DecodeRune(rest[end:])
		escaped := slices.Clone(rest[:end])
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		if _, err := e.Writer.Write(escaped); err != nil {
			return 0, err
		}
		rest = rest[end+size:]
	}
	return len(encoded), nil
}
