package activity

import (
	"regexp"
	"slices"
	"strings"
)

// Test is a condition on a text, whatever its letter case. In Like and Unlike, * stands for any
// run of characters. All the parts that are given must hold.
type Test struct {
	Like   []string `yaml:"like"`
	Unlike []string `yaml:"unlike"`
	Regex  string   `yaml:"regex"`

	like, unlike []wildcard
	regex        *regexp.Regexp
}

func (t *Test) compile() (err error) {
	t.like, t.unlike = wildcards(t.Like), wildcards(t.Unlike)
	if t.Regex != "" {
		t.regex, err = regexp.Compile("(?i)" + t.Regex)
	}
	return err
}

// passes expects lower-case text. The slow regular expression comes last.
func (t *Test) passes(text string) bool {
	matches := func(w wildcard) bool { return w.matches(text) }
	return (t.like == nil || slices.ContainsFunc(t.like, matches)) && !slices.ContainsFunc(t.unlike, matches) &&
		(t.regex == nil || t.regex.MatchString(text))
}

// wildcard holds the literal parts around the stars. path.Match would treat the backslashes of
// Windows paths as escapes.
type wildcard []string

func wildcards(patterns []string) (compiled []wildcard) {
	for _, pattern := range patterns {
		compiled = append(compiled, strings.Split(strings.ToLower(pattern), "*"))
	}
	return compiled
}

func (w wildcard) matches(text string) bool {
	if len(w) == 1 {
		return text == w[0]
	}
	text, found := strings.CutPrefix(text, w[0])
	if found {
		text, found = strings.CutSuffix(text, w[len(w)-1])
	}
	for i := 1; found && i < len(w)-1; i++ {
		_, text, found = strings.Cut(text, w[i])
	}
	return found
}

func (w wildcard) literalLength() (length int) {
	for _, part := range w {
		length += len(part)
	}
	return length
}
