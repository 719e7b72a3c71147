package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// moment is a flag that takes a time.
type moment struct{ time.Time }

const momentHelp = `A TIME is a date (2026-03-01), a date and time (2026-03-01T12:00:00Z; UTC if it has no zone),
"now", or an age such as 36h or 7d.`

func (*moment) Type() string { return "TIME" }

func (m *moment) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

func (m *moment) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.Parse(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
			m.Time = parsed.UTC()
			return nil
		}
	}
	age, err := time.ParseDuration(strings.Replace(strings.TrimPrefix(text, "now-"), "now", "0s", 1))
	if days, notDays := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(text, "now-"), "d")); notDays == nil && strings.HasSuffix(text, "d") {
		age, err = 24*time.Hour*time.Duration(days), nil
	}
	if err != nil || age < 0 {
		return errors.New("write it as 2026-03-01, 2026-03-01T12:00:00Z, now or 7d")
	}
	m.Time = time.Now().UTC().Add(-age)
	return nil
}
