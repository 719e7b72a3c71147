package activity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"malrisk/scoring"
)

func compile(texts ...string) (*Rules, error) {
	files := make([]File, len(texts))
	for i, text := range texts {
		files[i] = File{Name: fmt.Sprint("file", i), Overrides: i > 0}
		if err := yaml.Unmarshal([]byte(text), &files[i].Rules); err != nil {
			return nil, err
		}
	}
	return Compile(files)
}

const sampleRules = `
- {id: vm, activity: a, strength: 0.6, says: s, signatures: [anti_*], match: [anti_x], ignore: [x]}
- {id: vm-generic, activity: b, strength: 0.3, says: s, signatures: [anti_generic_*, exact], match: [exact], ignore: [x]}
- {id: noise, activity: none, signatures: [Anti_Generic_Noise], match: [anti_generic_noise], ignore: [x]}
- {id: unlisted, activity: c, strength: 0.2, says: s, fallback: {techniques: [T1055]}, match: [{value: x, technique: T1055.012}], ignore: [x]}
- {id: hook, activity: a, strength: 0.5, says: s, calls: [SetHook], where: {hook_id: {like: ["13"]}}, match: [{value: SetHookW, HookId: "13"}], ignore: [SetHookW]}
- {id: send, activity: b, strength: 0.1, hint: true, says: s, calls: [send], match: [send], ignore: [sendto]}
- {id: many, activity: c, strength: 0.9, says: s, events: [file-write], like: ['*\a*.x'], at_least: 3, match: ['C:\a1.X'], ignore: ['C:\b.x']}
`

func mustCompile(t *testing.T, texts ...string) *Rules {
	t.Helper()
	rules, err := compile(texts...)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func fired(evidence scoring.Evidence) string {
	var ids []string
	for _, hit := range evidence.Hits {
		ids = append(ids, hit.Rule)
	}
	return strings.Join(ids, " ")
}

func TestTheMostSpecificRuleNamesASignature(t *testing.T) {
	own := `[{id: own, activity: a, strength: 0.1, says: s, signatures: [exact], match: [exact], ignore: [x]}, {id: vm, off: true}]`
	for name, want := range map[string][2]string{
		"anti_vbox": {"vm", "unlisted"}, "anti_generic_bios": {"vm-generic", "vm-generic"}, "ANTI_generic_noise": {"", ""},
		"exact": {"vm-generic", "own"}, "new": {"unlisted", "unlisted"},
	} {
		for i, rules := range []*Rules{mustCompile(t, sampleRules), mustCompile(t, sampleRules, own)} {
			matcher := rules.NewMatcher()
			matcher.Signature(scoring.Signature{Name: name, Techniques: []string{"T1055"}})
			if got := matcher.Evidence(); fired(got) != want[i] || (got.UnknownSignatures != nil) != (want[i] == "unlisted") {
				t.Errorf("%s with %d files: got %+v, want %q", name, i+1, got, want[i])
			}
		}
	}
}

func TestRepetitionAddsNothingAndRunsCollapse(t *testing.T) {
	matcher := mustCompile(t, sampleRules).NewMatcher()
	hook := scoring.Event{API: "sethookw", Fields: []scoring.Field{{Name: "hookid", Value: "13"}}}
	write := scoring.Event{Kind: scoring.FileWrite, Value: `c:\a1.x`}
	for _, call := range []scoring.Event{{API: "send"}, {API: "other"}, {API: "send"}, hook, write, write, write, {API: "sethookw"}, {API: "send"}} {
		matcher.Call(&call)
	}
	want := []scoring.Step{{Next: "b", Count: 1}, {Second: "b", Next: "a", Count: 1}, {First: "b", Second: "a", Next: "b", Count: 1}}
	if got := matcher.Evidence(); fired(got) != "hook send" || !cmp.Equal(got.Steps, want) {
		t.Errorf("got %+v", got)
	}
	matcher.Event(&scoring.Event{Kind: scoring.FileWrite, Value: `c:\a2.x`})
	matcher.Event(&scoring.Event{Kind: scoring.FileWrite, Value: `c:\a3.x`})
	if got := fired(matcher.Evidence()); got != "hook many send" {
		t.Errorf("with three different files: %s", got)
	}
}

func TestPairedValuesAndRequiredRules(t *testing.T) {
	matcher := mustCompile(t, sampleRules, `[{id: pair, activity: c, strength: 0.9, says: s, events: [file-delete], also: [file-read],
		requires: send, unlike: [x], at_least: 2, match: [a], ignore: [x]}]`).NewMatcher()
	for _, step := range [][2]string{
		{"file-read", "a"}, {"file-delete", "a"}, {"file-delete", "b"}, {"file-read", "c"}, {"file-delete", "b"}, {"file-read", "b"},
	} {
		if matcher.Event(&scoring.Event{Kind: scoring.Kind(step[0]), Value: step[1]}); fired(matcher.Evidence()) != "" {
			t.Errorf("fired at %v, without the rule that it requires", step)
		}
	}
	if matcher.Token("send"); fired(matcher.Evidence()) != "pair send" {
		t.Errorf("got %+v", matcher.Evidence())
	}
}

func TestWithoutCallsTimedSignaturesGiveTheOrder(t *testing.T) {
	matcher := mustCompile(t, sampleRules).NewMatcher()
	for _, signature := range []scoring.Signature{{Name: "anti_x", Time: 9}, {Name: "exact", Time: 5}, {Name: "anti_generic_y"}} {
		matcher.Signature(signature)
	}
	if got, want := matcher.Evidence().Steps, []scoring.Step{{Next: "b", Count: 1}, {Second: "b", Next: "a", Count: 1}}; !cmp.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestReplayKeepsAHitOnlyWhileItsConditionsStand(t *testing.T) {
	rules := mustCompile(t, sampleRules)
	matcher := rules.NewMatcher()
	matcher.Call(&scoring.Event{API: "sethook", Fields: []scoring.Field{{Name: "hookid", Value: "13"}}})
	sample := &scoring.Sample{Evidence: matcher.Evidence()}
	stronger := mustCompile(t, strings.Replace(sampleRules, "0.5", "0.8", 1)).Replay(sample)
	if fired(stronger) != "hook" || stronger.Hits[0].Strength != 0.8 || stronger.Rules == rules.Version() {
		t.Errorf("got %+v", stronger)
	}
	if got := mustCompile(t, strings.ReplaceAll(sampleRules, `"13"`, `"14"`)).Replay(sample); fired(got) != "" {
		t.Errorf("got %+v", got)
	}
}

func TestFaultyRulesAreNamed(t *testing.T) {
	const start = "id: r, activity: a, strength: 0.5, says: s, "
	for rule, want := range map[string]string{
		start + "signatures: [x], match: [y], ignore: [z]":         `does not match its example "y"`,
		start + "signatures: [x*], match: [x], ignore: [xy]":       `matches "xy"`,
		start + "signatures: [x]":                                  "at least one example",
		start + "signatures: [x], calls: [y]":                      "exactly one of",
		start + "events: [file-wrote]":                             "unknown event",
		start + "events: [command], regex: '('":                    "missing closing",
		start + "calls: [x], like: [y]":                            "need events",
		"id: r, activity: a, strength: 5, says: s, signatures: []": "between 0 and 1",
		"id: gone, off: true":                                      "no rule",
		"activity: a":                                              "no id",
	} {
		if _, err := compile(sampleRules, "[{"+rule+"}]"); err == nil || !strings.HasPrefix(err.Error(), "file1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}
