package risk_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"malrisk/connector/config"
	"malrisk/scoring"
	"malrisk/scoring/risk"
)

func TestLevelsUnderTheDefaultProfile(t *testing.T) {
	profile := must(config.LoadProfile("default"))
	model, rules := learn(profile, nil), must(config.LoadRules(nil, profile))
	for _, row := range []struct {
		detection, signatures string
		ran                   bool
		status                risk.Status
		level                 scoring.Level
	}{
		{"", "", false, risk.Unscorable, ""},
		{"", "packer_entropy has_pdb", false, risk.Unscorable, ""},
		{"", "", true, risk.Scored, scoring.Low},
		{"", "creates_exe persistence_autorun network_http recon_fingerprint allocates_rwx", true, risk.Scored, scoring.Medium},
		{"", "ransomware_file_modifications", true, risk.Scored, scoring.Critical},
		{"", "wiper_zeroedbytes", true, risk.Scored, scoring.Critical},
		{"", "injection_runpe persistence_autorun", true, risk.Scored, scoring.Critical},
		{"NeverHeardOfIt", "", false, risk.Inferred, scoring.High},
		{"XMRig", "", false, risk.Inferred, scoring.High},
		{"CobaltStrikeStager", "", true, risk.Inferred, scoring.High},
		{"LockBit", "", false, risk.Inferred, scoring.Critical},
		{"Adware.InstallCore", "persistence_autorun", true, risk.Inferred, scoring.Medium},
	} {
		matcher := rules.NewMatcher()
		for name := range strings.FieldsSeq(row.signatures) {
			matcher.Signature(scoring.Signature{Name: name})
		}
		got := model.Assess(&scoring.Sample{Active: row.ran, Detections: strings.Fields(row.detection), Evidence: matcher.Evidence()})
		if got.Status != row.status || got.Level != row.level {
			t.Errorf("%+v: got %s, %s, %g: %s", row, got.Status, got.Level, got.MRI, got.Reason)
		}
	}
}

func TestEveryDetectedCategoryButAdwareIsHigh(t *testing.T) {
	profile := must(config.LoadProfile("default"))
	model := learn(profile, nil)
	for _, category := range profile.CategoryNames() {
		if got := model.Assess(&scoring.Sample{Detections: []string{category}}); got.Level.AtLeast(scoring.High) == (category == "adware") {
			t.Errorf("%s is %s", category, got.Level)
		}
	}
}

func TestAnEngineOrTwoIdentifyNothing(t *testing.T) {
	labels := []scoring.AVLabel{{Engine: "A", Label: "Ransom.Locky"}, {Engine: "B", Label: "Ransom.Locky"}}
	if got := learn(must(config.LoadProfile("default")), nil).Assess(&scoring.Sample{Active: true, AVLabels: labels}); got.MRI != 0 {
		t.Errorf("got %g: %s", got.MRI, got.Reason)
	}
}

func TestContributionsAddUpAndEvidenceNeverLowersTheScore(t *testing.T) {
	forAll(t, func(t *testing.T, profile *risk.Profile, random *rand.Rand) {
		model := learn(profile, randomTraces(random, profile.Activities, 100))
		sample, before := &scoring.Sample{Active: true, Detections: []string{"backdoor"}}, risk.Assessment{}
		for range 30 {
			activity := profile.Activities[random.IntN(len(profile.Activities))]
			sample.Evidence.Hits = append(sample.Evidence.Hits, scoring.Hit{Activity: activity, Strength: random.Float64() * 0.9, Hint: random.IntN(2) == 0})
			got, total := model.Assess(sample), 0.0
			for _, part := range got.Activities {
				if total += part.Points; part.Evidence > 1 || math.Abs(100*part.Weight*part.Evidence-part.Points) > 1e-3 {
					t.Errorf("got %+v", part)
				}
			}
			if math.Abs(total-got.MRI) > 1e-9 || got.MRI < before.MRI-1e-3 || got.Score < before.Score-0.02 || got.Score > 100 {
				t.Errorf("contributions %g, MRI %g after %g", total, got.MRI, before.MRI)
			}
			before = got
		}
	})
}
