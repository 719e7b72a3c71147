package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"malrisk/configs"
	"malrisk/scoring"
	"malrisk/scoring/activity"
	"malrisk/scoring/risk"
)

const canaryRule = `- id: canary
  activity: bypass
  strength: 0.8
  says: changes canaries
  events: [file-write]
  like: ['c:\temp\*']
  match: ['c:\temp\new']
  ignore: [{value: other}]
`

func TestYAMLThatWouldBeMisreadOrCostlyIsRefused(t *testing.T) {
	bomb, keys := "- &a0 [x, x]\n", ""
	for i := range 2000 {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
		keys += fmt.Sprintf("k%d: 1\n", i)
	}
	profile, err := LoadProfile("default")
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{
		strings.Replace(canaryRule, `'c:\temp\new'`, `"c:\temp\new"`, 1):  "line 7: in double quotes",
		strings.Replace(canaryRule, `'c:\temp\new'`, `"C:\Users\ann"`, 1): "single quotes",
		strings.Replace(canaryRule, `'c:\temp\new'`, `"C:\Windows"`, 1):   "single quotes",
		strings.Replace(canaryRule, "canaries", "caf\xe9s", 1):            "user.yaml:4: the text is not UTF-8",
		strings.Replace(canaryRule, "says: ", "says:\u00a0", 1):           "line 4 has a tab or a no-break space",
		bomb: "aliases", canaryRule + "---\n" + bomb: "aliases", "&a [*a]": "aliases", keys: "1000 keys", strings.Repeat("# x\n", maxYAML): "limit of 1 MiB",
	} {
		if _, err := LoadRules([]string{saved(t, content)}, profile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %q", content, err, want)
		}
	}
}

func TestALabelThatIsNotUTF8IsNamed(t *testing.T) {
	if _, err := LoadVerdicts(saved(t, "id;label;note\ra;worm;caf\xe9\rb;b\xe9nin;\r")); err == nil || !strings.Contains(err.Error(), "user.yaml:3: the text is not UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestASheetOfTooManyCellsIsRefused(t *testing.T) {
	for _, content := range []string{strings.Repeat("a\r", maxSheetLines+1), strings.Repeat(";", maxSheetCells+1)} {
		if _, err := LoadVerdicts(saved(t, content)); err == nil || !strings.Contains(err.Error(), "past the limit") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add(canaryRule)
	f.Add("- {id: a, activity: none, signatures: ['a*'], match: [ab], ignore: [b]}")
	f.Add("- {id: a, activity: bypass, strength: .5, says: x, calls: [A], where: {b: {regex: c}}, match: [{value: A, b: c}], ignore: [b]}")
	f.Fuzz(func(t *testing.T, content string) {
		// LoadRules would spend the whole run on the built-in rules.
		var file activity.File
		checked, err := readYAML(saved(t, content))
		if err != nil || decodeStrictly(checked, &file.Rules) != nil {
			return
		}
		rules, err := activity.Compile([]activity.File{file})
		if err != nil {
			return
		}
		matcher := rules.NewMatcher()
		matcher.Call(&scoring.Event{API: "a", Kind: scoring.FileWrite, Value: `c:\temp\new`})
		matcher.Token("signature:ab")
		for _, hit := range matcher.Evidence().Hits {
			if !(hit.Strength >= 0 && hit.Strength <= 1) {
				t.Errorf("got %+v", hit)
			}
		}
	})
}

const smallProfile = `name: ours
thresholds: {medium: 5, high: 15, critical: 30}
activities: [hooking, bypass]
activity_prior: {matrix: [[1, 2], [0.5, 1]]}
inferred_share: 0.5
categories:
  - {name: ransomware, weight: 2, covers: [wiper], marked_by: [bypass], weights: {bypass: 8}}
  - {name: unknown, weight: 1}
`

func wantSoundScore(t *testing.T, model *risk.Model) {
	t.Helper()
	hits := []scoring.Hit{{Activity: "bypass", Strength: 0.8}}
	got := model.Assess(&scoring.Sample{Active: true, Detections: []string{"lockbit"}, Evidence: scoring.Evidence{Hits: hits}})
	if !(got.Score >= 0 && got.Score <= 100 && got.MRI >= 0 && got.MRI <= 100) {
		t.Errorf("got %+v", got)
	}
}

func FuzzProfile(f *testing.F) {
	paper, _ := configs.Files.ReadFile("profiles/paper.yaml")
	f.Add(string(paper))
	f.Add(smallProfile)
	for _, number := range []string{"5,", "30", "2,", "0.5\n", "8", "2]"} {
		for _, odd := range []string{".nan", ".inf", "1e308", "1e-320", "0"} {
			f.Add(strings.Replace(smallProfile, number, odd+strings.TrimLeft(number, "0123456789."), 1))
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		if profile, err := LoadProfile(saved(t, content)); err == nil {
			if model, err := profile.Learn(nil); err == nil {
				wantSoundScore(t, model)
			}
		}
	})
}

func FuzzModel(f *testing.F) {
	var profile risk.Profile
	err := decodeStrictly([]byte(smallProfile), &profile)
	model, unlearnt := profile.Learn(nil)
	encoded, unencoded := json.Marshal(model)
	if err := errors.Join(err, unlearnt, unencoded); err != nil {
		f.Fatal(err)
	}
	f.Add(encoded)
	f.Fuzz(func(t *testing.T, content []byte) {
		if model, err := risk.DecodeModel(content); err == nil {
			wantSoundScore(t, model)
		}
	})
}

func FuzzHashLists(f *testing.F) {
	hash := strings.Repeat("a1", 16)
	f.Add("Title\r\nsha256;label\r\n" + hash + ";worm\r\n")
	f.Add("id,label\n\"a\",benign # " + hash)
	f.Fuzz(func(t *testing.T, content string) {
		path := saved(t, content)
		allowlist, _ := LoadAllowlist(path)
		for hash := range allowlist {
			if !wholeHash.MatchString(hash) {
				t.Errorf("%q is allowed", hash)
			}
		}
		verdicts, _ := LoadVerdicts(path)
		for key, label := range verdicts {
			if key == "" || label == "" {
				t.Errorf("%q is %q", key, label)
			}
		}
	})
}
