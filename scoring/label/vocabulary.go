package label

import (
	_ "embed" // the vocabulary
	"iter"
	"strings"
	"sync"
)

var (
	//go:embed vocabulary/generic.txt
	genericText string
	//go:embed vocabulary/categories.txt
	categoriesText string
	//go:embed vocabulary/families.txt
	familiesText string
	//go:embed vocabulary/engines.txt
	enginesText string
)

// meaning is what a word says. A generic word says nothing.
type meaning struct {
	family, category string
}

type vocabulary struct {
	words map[string]meaning
	// groups gives the first product of the group that a product belongs to.
	groups map[string]string
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{words: map[string]meaning{}, groups: map[string]string{}}
	eachWord(func(word string, says meaning) { v.words[word] = says })
	for _, products := range lines(enginesText) {
		for _, product := range products {
			v.groups[product] = products[0]
		}
	}
	return v
})

func eachWord(visit func(word string, says meaning)) {
	visitAll := func(words []string, says meaning) {
		for _, word := range words {
			visit(word, says)
		}
	}
	for _, line := range lines(genericText) {
		visitAll(line, meaning{})
	}
	for _, line := range lines(categoriesText) {
		visitAll(line[1:], meaning{category: line[0]})
	}
	for _, line := range lines(familiesText) {
		for _, family := range line[1:] {
			names := strings.Split(family, "=")
			visitAll(names, meaning{family: names[0], category: line[0]})
		}
	}
}

// lines returns the words of each line that is neither blank nor a comment.
func lines(text string) [][]string {
	var all [][]string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			all = append(all, words)
		}
	}
	return all
}

// Shorter words, and shorter unknown words, are variant letters and platform codes.
const minWordLength, minFamilyLength = 3, 4

// read gives the meaning of one lower-case word of a label. An unknown word is taken for a family
// unless it looks like a serial number.
func (v *vocabulary) read(word string) meaning {
	stem := trimDigits(word)
	if len(stem) < minWordLength {
		return meaning{}
	}
	if says, known := v.words[word]; known {
		return says
	}
	if len(stem) < len(word) {
		if says, known := v.words[stem]; known {
			return says
		}
	}
	if len(stem) < minFamilyLength || strings.ContainsFunc(stem, isDigit) {
		return meaning{}
	}
	return meaning{family: stem}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func trimDigits(word string) string {
	for word != "" && isDigit(rune(word[len(word)-1])) {
		word = word[:len(word)-1]
	}
	return word
}

// words yields the runs of letters and digits of a lower-case label.
func words(label string) iter.Seq[string] {
	// Kaspersky's prefix for unwanted programs must not count as the word "virus".
	label = strings.TrimPrefix(label, "not-a-virus")
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(label); i++ {
			if i < len(label) && (label[i]-'a' < 26 || label[i]-'0' < 10) {
				continue
			}
			if i > start && !yield(label[start:i]) {
				return
			}
			start = i + 1
		}
	}
}
