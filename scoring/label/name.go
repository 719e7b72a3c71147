package label

import (
	"cmp"
	"slices"
	"strings"
)

// Benign is the category that Name gives to names for harmless software.
const Benign = "benign"

// wholeNames mean something as a data set's label, and nothing as one word of an engine's.
var wholeNames = map[string]string{
	"benign": Benign, "benignware": Benign, "goodware": Benign, "clean": Benign, "cleanware": Benign,
	"harmless": Benign, "legitimate": Benign, "crypto": "ransomware",
}

// endings are what analysts append to a family's name, with the category that each suggests.
var endings = []struct{ text, category string }{
	{"ransomware", "ransomware"}, {"ransom", "ransomware"}, {"locker", "ransomware"},
	{"wiper", "wiper"}, {"worm", "worm"}, {"rootkit", "rootkit"}, {"backdoor", "backdoor"},
	{"rat", "backdoor"}, {"beacon", "backdoor"}, {"botnet", "botnet"}, {"bot", "botnet"},
	{"banker", "banker"}, {"stealer", "stealer"}, {"keylogger", "stealer"}, {"logger", "stealer"},
	{"spy", "stealer"}, {"downloader", "downloader"}, {"loader", "downloader"},
	{"stager", "downloader"}, {"dropper", "dropper"}, {"miner", "miner"},
	{"payload", ""}, {"config", ""},
}

// Name reads one name as a sandbox, a data set or an analyst writes it, such as "DridexV4",
// "Win.Ransomware.Foo-123" or "worms". Either result may be empty. An unknown name is kept as the
// family, in lower case, with the category that its other words or its ending suggest.
func Name(text string) (family, category string) {
	v := loadVocabulary()
	parts := slices.Collect(words(strings.ToLower(text)))
	whole := strings.Join(parts, "")
	if category, found := wholeNames[whole]; found {
		return "", category
	}
	if says, known := v.resolve(whole); known {
		return says.family, says.category
	}
	for i, part := range parts {
		// A name may be written as two words, as in "win.agent_tesla".
		if says := v.words[strings.Join(parts[i:min(i+2, len(parts))], "")]; says.family != "" {
			return says.family, says.category
		}
		says, known := v.resolve(part)
		switch {
		case says.family != "":
			return says.family, says.category
		case known:
			category = cmp.Or(category, says.category)
		case len(parts) == 1 || len(trimDigits(part)) >= minWordLength:
			family = cmp.Or(family, part)
		}
	}
	_, suggested := cutEnding(trimVersion(family))
	return family, cmp.Or(category, suggested)
}

// resolve looks a word up as it is, then without its version, then for a family without its ending.
func (v *vocabulary) resolve(word string) (meaning, bool) {
	for _, form := range []string{word, trimDigits(word), trimVersion(word)} {
		if says, known := v.words[form]; known {
			return says, true
		}
	}
	stem, _ := cutEnding(trimVersion(word))
	if says := v.words[stem]; says.family != "" {
		return says, true
	}
	return meaning{}, false
}

func trimVersion(word string) string {
	if stem := trimDigits(word); stem != word {
		return strings.TrimSuffix(stem, "v")
	}
	return word
}

func cutEnding(word string) (stem, category string) {
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(word, ending.text); found {
			return stem, ending.category
		}
	}
	return word, ""
}
