package label

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"malrisk/scoring"
)

func TestName(t *testing.T) {
	for text, want := range map[string]meaning{
		"QakBot":                 {"qakbot", "banker"},
		"Qbot":                   {"qakbot", "banker"},
		"CobaltStrikeStager":     {"cobaltstrike", "backdoor"},
		"Cobalt Strike":          {"cobaltstrike", "backdoor"},
		"QuasarStealer":          {"quasar", "backdoor"},
		"DridexV4":               {"dridex", "banker"},
		"DridexLoader":           {"dridex", "banker"},
		"SunCrypt":               {"suncrypt", "ransomware"},
		"AgentTeslaV3":           {"agenttesla", "stealer"},
		"win.agent_tesla":        {"agenttesla", "stealer"},
		"8base":                  {"8base", "ransomware"},
		"Win.Ransomware.Foo-123": {"foo", "ransomware"},
		"Trojan-Spy.Win32.Zeus":  {"zbot", "banker"},
		"NovelStealer":           {"novelstealer", "stealer"},
		"NovelRATv2":             {"novelratv2", "backdoor"},
		"Novel":                  {"novel", ""},
		"worms":                  {"", "worm"},
		"spyware":                {"", "stealer"},
		"trojan-ransom":          {"", "ransomware"},
		"crypto":                 {"", "ransomware"},
		"locker":                 {"", "ransomware"},
		"trojan":                 {},
		"malware":                {},
		"":                       {},
		" Goodware\r":            {"", Benign},
	} {
		if family, category := Name(text); (meaning{family, category}) != want {
			t.Errorf("Name(%q) = %q, %q; want %v", text, family, category, want)
		}
	}
}

// labelled reads "Engine=label" pairs; a bare label gets an engine of its own.
func labelled(texts ...string) []scoring.AVLabel {
	var labels []scoring.AVLabel
	for i, text := range texts {
		engine, label, named := strings.Cut(text, "=")
		if !named {
			engine, label = fmt.Sprint("engine", i), text
		}
		labels = append(labels, scoring.AVLabel{Engine: engine, Label: label})
	}
	return labels
}

func TestVote(t *testing.T) {
	for name, test := range map[string]struct {
		labels []string
		want   Verdict
	}{
		"nothing":      {nil, Verdict{}},
		"blank labels": {[]string{"", " "}, Verdict{}},
		"one engine":   {[]string{"Ransom.Locky"}, Verdict{Engines: 1}},
		"generic":      {[]string{"Trojan.Generic.1", "Gen:Variant.Kazy.2", "W32/Kazy"}, Verdict{Engines: 3}},
		"bare verdict": {[]string{"Malicious", "Malicious"}, Verdict{Engines: 2}},
		"one vendor":   {[]string{"K7GW=Ransom.Locky.a", "K7AntiVirus=Locky.b"}, Verdict{Engines: 1}},
		"copied label": {[]string{"Ransom.Locky.A", "Ransom.Locky.A (B)"}, Verdict{Engines: 1}},
		"not a virus":  {[]string{"not-a-virus:Agent.a", "not-a-virus:HEUR:Agent.b"}, Verdict{Engines: 2}},
		"no lead":      {[]string{"Worm.Spy.Miner.Rootkit.a", "Worm.Spy.Miner.Rootkit.b"}, Verdict{Engines: 2}},
		"aliases": {
			[]string{"W32/Kido.a", "Worm.Downadup", "Conficker!x"},
			Verdict{Family: "conficker", Category: "worm", Engines: 3, FamilyVotes: 3},
		},
		"family outweighs words": {
			[]string{"Trojan.Locky", "W32/Locky.B", "Downloader.a", "Downloader.b", "Downloader.c", "Downloader.d"},
			Verdict{Family: "locky", Category: "ransomware", Engines: 6, FamilyVotes: 2},
		},
		"loose words weigh less": {
			[]string{"Ransom.Novel", "Filecoder.Novel", "Adware.a", "Adware.b", "Adware.c"},
			Verdict{Family: "novel", Category: "ransomware", Engines: 5, FamilyVotes: 2},
		},
	} {
		got := Vote(labelled(test.labels...))
		got.Categories = nil
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSharesGrowWithSupport(t *testing.T) {
	labels := labelled("Ransom.a", "Ransom.b", "Ransom.c", "Ransom.d", "Ransom.e")
	if few, many := Vote(labels[:2]), Vote(labels); few.Categories["ransomware"] >= many.Categories["ransomware"] {
		t.Errorf("two engines give %v, five %v", few.Categories, many.Categories)
	}
}

func TestVoteIgnoresOrderAndSharesStayBelowOne(t *testing.T) {
	word := rapid.SampledFrom([]string{"Ransom", "Zbot", "Zeus", "Novel", "NovelRAT", "Adware", "Worm", "Gen", "é"})
	label := rapid.Custom(func(t *rapid.T) scoring.AVLabel {
		return scoring.AVLabel{
			Engine: rapid.SampledFrom([]string{"GData", "BitDefender", "A", "B", "C", "Z"}).Draw(t, "engine"),
			Label:  strings.Join(rapid.SliceOfN(word, 0, 3).Draw(t, "words"), "."),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOf(label).Draw(t, "labels")
		verdict := Vote(labels)
		if diff := cmp.Diff(verdict, Vote(rapid.Permutation(labels).Draw(t, "shuffled"))); diff != "" {
			t.Fatal(diff)
		}
		total := 0.0
		for _, share := range verdict.Categories {
			total += share
		}
		if total >= 1 || (total == 0) != (verdict.Category == "") {
			t.Fatalf("shares of %+v", verdict)
		}
	})
}

func TestNoWordHasTwoEntries(t *testing.T) {
	seen := map[string]bool{}
	eachWord(func(word string, _ meaning) {
		if seen[word] || word != strings.ToLower(word) {
			t.Errorf("%q is listed twice or is not lower case", word)
		}
		seen[word] = true
	})
}
