package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Printed makes text safe for a terminal. Control and formatting characters, which could move the
// cursor or reverse a file name, are written as escapes.
func Printed(text string) string {
	if isPlain(text) {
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

// isPlain is true of printable ASCII, which most texts are, and which needs no care.
func isPlain[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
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
