package scoring

import (
	"fmt"
	"slices"
	"strings"
)

// Level is a band of the 0-100 score. The bands are those of Kibana's detection rules.
type Level string

// The levels, in rising order.
const (
	Low      Level = "low"
	Medium   Level = "medium"
	High     Level = "high"
	Critical Level = "critical"
)

// The highest score of each band but the last.
const (
	LowTop    = 21
	MediumTop = 47
	HighTop   = 73
)

// Levels lists the levels in rising order.
var Levels = []Level{Low, Medium, High, Critical}

// LevelOf returns the band that a 0-100 score is in.
func LevelOf(score float64) Level {
	switch {
	case score <= LowTop:
		return Low
	case score <= MediumTop:
		return Medium
	case score <= HighTop:
		return High
	}
	return Critical
}

// AtLeast reports whether l is other or above it. The empty level is below all.
func (l Level) AtLeast(other Level) bool {
	return slices.Index(Levels, l) >= slices.Index(Levels, other)
}

// Severity is the number that Kibana's severity mapping compares with.
func (l Level) Severity() int {
	return map[Level]int{Low: LowTop, Medium: MediumTop, High: HighTop, Critical: 99}[l]
}

// UnmarshalText accepts a level's name in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	*l = Level(strings.ToLower(string(text)))
	if !slices.Contains(Levels, *l) {
		return fmt.Errorf("%q is not a level: use low, medium, high or critical", text)
	}
	return nil
}
