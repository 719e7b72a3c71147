package intrusion

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/intrusion/intrusiontest"
)

type host = intrusiontest.Host

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func setOf(flows []scoring.Flow) *Set {
	set := &Set{}
	for i := range flows {
		set.Add(&flows[i])
	}
	return set
}

func hosts(hosts ...host) *Set { return setOf(intrusiontest.Flows(hosts...)) }

func scanner(number byte, port uint16) host {
	return host{Number: number, From: monday, Flows: 600, Scans: port}
}

func train(t testing.TB, config Config, sets ...*Set) *Model {
	t.Helper()
	model, err := Train(t.Context(), sets, config)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func predict(t testing.TB, model *Model, set *Set) (verdicts []Verdict, outcome Outcome) {
	t.Helper()
	verdicts, err := model.Predict(set)
	if err != nil {
		t.Fatal(err)
	}
	for i, verdict := range verdicts {
		outcome.Add(set.Flows[i].Label, verdict)
	}
	return verdicts, outcome
}

func TestEachDetectorFindsAScanOfAnotherPortAfterSavingAndLoading(t *testing.T) {
	for _, detector := range []Detector{Auto, Forest, LSTM} {
		model, unseen := train(t, Config{Detector: detector}, hosts(scanner(1, 23))), hosts(scanner(2, 8291))
		verdicts, outcome := predict(t, model, unseen)
		if outcome != (Outcome{Counts: Counts{400, 200}}) {
			t.Errorf("%s: %+v", detector, outcome)
		}
		saved, _ := json.Marshal(model)
		loaded, err := Load(saved)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := predict(t, loaded, unseen); !slices.Equal(verdicts, again) {
			t.Errorf("%s: the loaded model judges differently", detector)
		}
	}
}

func TestLoadRefusesWhatItCannotRun(t *testing.T) {
	model := train(t, Config{Detector: Blend}, hosts(scanner(1, 23)))
	saved, _ := json.Marshal(model)
	model.Sequence.Inputs[0] = 99
	model.ID = model.hash()
	misshapen, _ := json.Marshal(model)
	for text, want := range map[string]string{
		string(saved[:len(saved)/2]): "not a whole flow model",
		`{"id":"a"}`:                 "not a whole flow model",
		`{"flow_model_format":2}`:    "newer malrisk",
		string(misshapen):            "damaged",
		strings.Replace(string(saved), `"by_host":true`, `"by_host":false`, 1): "edited",
	} {
		if _, err := Load([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v, want %q", text, err, want)
		}
	}
}

func TestVerdictsIgnoreLabelsIDsAddressesDatesAndInputOrder(t *testing.T) {
	model := train(t, Config{Detector: LSTM}, hosts(scanner(1, 23)))
	flows := intrusiontest.Flows(scanner(2, 23), scanner(3, 0))
	want, _ := predict(t, model, setOf(flows))
	order, changed := rand.New(rand.NewPCG(1, 1)).Perm(len(flows)), &Set{}
	for _, i := range order {
		f := flows[i]
		f.ID, f.Class, f.Time = "", "", f.Time.AddDate(1, 0, 0)
		f.Source.Addr, f.Destination.Addr = netip.AddrFrom16(f.Source.Addr.As16()), netip.IPv6Loopback()
		changed.Add(&f)
	}
	got, _ := predict(t, model, changed)
	for place, i := range order {
		if math.Abs(got[place].Probability-want[i].Probability) > 1e-4 {
			t.Fatalf("flow %d: %v, then %v", i, want[i], got[place])
		}
	}
}

// measured has twenty measures, of which only the last tells the label.
func measured(seed uint64, size int) *Set {
	set, random := &Set{Measures: strings.Split("abcdefghijklmnopqrst", "")}, rand.New(rand.NewPCG(seed, 0))
	for range size {
		values, class := make([]float32, len(set.Measures)), random.IntN(2)
		for i := range values {
			values[i] = []float32{random.Float32(), 0, 7, float32(math.Inf(1)), float32(math.NaN())}[random.IntN(5)]
		}
		values[len(values)-1] = float32(1000 * class)
		set.Add(&scoring.Flow{Class: []string{" BENIGN", "DoS"}[class]}, values...)
	}
	return set
}

func TestMeasuresAreSelectedAndMustBeThere(t *testing.T) {
	model := train(t, Config{Detector: LSTM}, measured(1, 1000))
	if inputs := model.Sequence.Inputs; len(inputs) > 20 || model.Columns[inputs[len(inputs)-1]] != "t" || model.ByHost {
		t.Errorf("selected %v of %+v", inputs, model.Layout)
	}
	if _, outcome := predict(t, model, measured(2, 500)); outcome.errors() > 0 {
		t.Errorf("%+v", outcome)
	}
	plain := hosts(scanner(1, 23))
	if _, err := model.Predict(plain); err == nil || !strings.Contains(err.Error(), "lack 20 of") {
		t.Errorf("flows without the measures: %v", err)
	}
	predict(t, train(t, Config{Detector: Forest, For: []*Set{plain}}, measured(1, 100)), plain)
}

func TestAutoTakesTheLSTMWhenOnlyOrderTells(t *testing.T) {
	flows := intrusiontest.Flows(host{Number: 1, From: monday, Flows: 4000})
	for i := 1; i < len(flows); i++ {
		if flows[i-1].Transport == "udp" && i%sequenceLength > 0 {
			flows[i].Class = "after a lookup"
		}
	}
	model := train(t, Config{}, setOf(flows))
	if v := model.Validation; model.Detector == Forest || v[model.Detector].Accuracy() < 0.95 || v[Forest].Accuracy() > 0.6 {
		t.Errorf("chose %s by %+v", model.Detector, v)
	}
}

func TestTrainFails(t *testing.T) {
	for _, sets := range [][]*Set{nil, {{}}, {hosts(scanner(1, 0))}} {
		if _, err := Train(t.Context(), sets, Config{}); !errors.Is(err, ErrOneLabel) {
			t.Errorf("%d sets: %v", len(sets), err)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Train(stopped, []*Set{hosts(scanner(1, 23))}, Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("stopped: %v", err)
	}
}

func TestTrial(t *testing.T) {
	// On the second host the scans are an inventory tool's, and it is the lookups that are malicious.
	contrary := intrusiontest.Flows(scanner(2, 23))
	for i, f := range contrary {
		contrary[i].Class = map[bool]string{true: "tunnel", false: "benign"}[f.Transport == "udp"]
	}
	few := host{Number: 2, From: monday, Flows: 90, Scans: 23}
	for name, c := range map[string]struct {
		sets   []*Set
		passes bool
		says   string
	}{
		"two hosts":     {[]*Set{hosts(scanner(1, 23), scanner(2, 2323))}, true, "found 100 of 100"},
		"one host":      {[]*Set{hosts(scanner(1, 23))}, false, "too few"},
		"few positives": {[]*Set{hosts(scanner(1, 23), few, scanner(3, 0))}, false, "too few"},
		"no times":      {[]*Set{measured(1, 400)}, false, "too few"},
		"hosts differ":  {[]*Set{hosts(scanner(1, 23)), setOf(contrary)}, false, "it must find"},
	} {
		if passes, says := train(t, Config{Detector: Forest, Trial: true}, c.sets...).Trial.Decide(); passes != c.passes || !strings.Contains(says, c.says) {
			t.Errorf("%s: %t, %s", name, passes, says)
		}
	}
}

func TestDetectNeedsMoreThanStrayVerdicts(t *testing.T) {
	model := train(t, Config{Detector: Forest, Trial: true}, hosts(scanner(1, 23), scanner(2, 23)))
	window := hosts(scanner(3, 23), scanner(4, 0), host{Number: 4, From: monday, Flows: 6, Scans: 23})
	detections, err := model.Detect(window)
	if err != nil || len(detections) != 1 || detections[0].Host.String() != "10.0.0.3" || !strings.HasPrefix(detections[0].Says(), "200 of 600 flows, such as to 192.0.2.") {
		t.Errorf("%+v, %v", detections, err)
	}
}

func TestAddKeepsOneFlowPerConnection(t *testing.T) {
	report := func(series string, seconds int, class string) scoring.Flow {
		return scoring.Flow{Series: series, Class: class, Time: monday.Add(time.Duration(seconds) * time.Second), Source: scoring.Endpoint{Bytes: int64(seconds)}}
	}
	set := setOf([]scoring.Flow{report("a", 10, "c2"), report("b", 15, ""), {Transaction: true}, report("a", 30, ""), report("a", 20, "")})
	if len(set.Flows) != 2 || set.Others != 1 || set.Flows[0].Source.Bytes != 30 || set.Flows[0].Label != Malicious {
		t.Errorf("%+v", set)
	}
}

func TestThinningSparesTheRareLabel(t *testing.T) {
	set := hosts(host{Number: 1, From: monday, Flows: 20_000}, scanner(2, 23))
	if c := newTable(sharedLayout([]*Set{set}), set).thinned(2000).counts(); c.Malicious != 200 || c.Benign < 1700 || c.Benign > 1900 {
		t.Errorf("%+v", c)
	}
}

func TestCompressIsNearTheLogarithm(t *testing.T) {
	for _, value := range []float64{0, 0.3, 1, 100, 1e15} {
		if got := compress(float32(value)); math.Abs(float64(got)-math.Log2(1+value)) > 0.09 || compress(float32(-value)) != -got {
			t.Errorf("%v: %v", value, got)
		}
	}
}
