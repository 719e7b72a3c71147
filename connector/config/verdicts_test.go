package config

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"malrisk/scoring/classify"
)

func TestLoadVerdicts(t *testing.T) {
	a, b := strings.Repeat("a", 32), strings.Repeat("b", 64)
	load := func(text string) (classify.Verdicts, error) {
		path := filepath.Join(t.TempDir(), "verdicts.csv")
		text = strings.NewReplacer("$a", a, "$A", strings.ToUpper(a), "$b", b).Replace(text)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadVerdicts(path)
	}
	for _, text := range []string{
		"$a,worm\n$b,benign",
		"\ufeffVerdicts, week 3\r\n\r\nHash;Label\r\n$A; Worm\r\n;\r\n\"$b\";\"Benign\"\r\n",
		"benign\t$a\n# corrected\nworm\t$a\nbenign\t$b\n",
		"note,sha256,family,label\n\"seen; twice, here\",$a,mydoom,worm\n,$b,,benign\n",
	} {
		if got, err := load(text); err != nil || !maps.Equal(got, classify.Verdicts{a: "worm", b: "benign"}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"$a,worm\n$b,\n":      "verdicts.csv:2: the hash has no label",
		"$a0,worm\n":          "verdicts.csv:1: no cell",
		"$a,worm\n1e+31,worm": "verdicts.csv:2: no cell",
		"$a,mydoom,worm\n":    `the heading "label"`,
		"nothing here\n":      "no line has a hash",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
