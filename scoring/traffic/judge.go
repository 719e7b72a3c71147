package traffic

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	// A signal of leastStrength or more makes an anomaly if the statistical detectors, at vote
	// each, bring it to 1. Each of those alone is wrong about one window in twenty.
	leastStrength = 0.7
	vote          = 0.1
	// newPortConnections to a port that the host never used make an anomaly.
	newPortConnections = 5
	maxSignals         = 5
)

// judge is a ready baseline, with what is worked out from it once.
type judge struct {
	*Baseline
	logSample []Features
	peaks     Volumes
}

func newJudge(b *Baseline) *judge {
	j := &judge{Baseline: b, logSample: make([]Features, len(b.Sample))}
	for i, memo := range b.Sample {
		for feature, value := range memo.Features {
			j.logSample[i][feature] = math.Log1p(value)
		}
	}
	for _, peaks := range b.Peaks {
		j.peaks = j.peaks.atLeast(peaks)
	}
	return j
}

func (j *judge) fit(w *Window) *Fit {
	best, r := nearest(j.Profiles, w.Features)
	profile := &j.Profiles[best]
	return &Fit{
		Profile: best + 1, Correlation: r, Threshold: profile.Threshold,
		Density: profile.density(j.logSample, w.Features), Deviations: Deviations(w.Features, profile.Centre),
		Entropy: entropy(w.Ports), CrossEntropy: j.crossEntropy(w.Ports, false),
	}
}

// statistical returns a signal for each of the three statistical detectors that objects.
func (j *judge) statistical(r *Result) []Signal {
	var signals []Signal
	object := func(detector Detector, format string, values ...any) {
		signals = append(signals, Signal{Kind: string(detector), Cause: string(detector), Says: fmt.Sprintf(format, values...), Strength: 1})
	}
	fit := r.Fit
	if fit.Correlation < fit.Threshold {
		worst := slices.Index(fit.Deviations[:], slices.Max(fit.Deviations[:]))
		object(ByCorrelation, "fits no profile (r = %.2f, needs %.2f): %s is %.4g, usually %.4g",
			fit.Correlation, fit.Threshold, FeatureNames[worst], r.Features[worst], j.Profiles[fit.Profile-1].Centre[worst])
	}
	if r.Connections > 0 && (fit.Entropy < j.Entropy.Low || fit.Entropy > j.Entropy.High) {
		object(ByEntropy, "the ports' entropy is %.2f bits, usually %.2f to %.2f", fit.Entropy, max(0, j.Entropy.Low), j.Entropy.High)
	}
	if r.Connections > 0 && fit.CrossEntropy > j.CrossEntropy.High {
		object(ByCrossEntropy, "the ports' cross-entropy is %.2f bits, usually under %.2f", fit.CrossEntropy, j.CrossEntropy.High)
	}
	return signals
}

// everydayPorts are never news: the web, names, time, address leases and local discovery.
var everydayPorts = []Port{
	tcp | 80, tcp | 443, udp | 443, tcp | 53, udp | 53, timePort, udp | 67, udp | 547,
	udp | 137, udp | 138, udp | 1900, udp | 3702, udp | 5353, udp | 5355,
}

func (j *judge) newPorts(w *Window) []Signal {
	var signals []Signal
	for _, port := range w.Ports {
		strength := float64(port.Count) / newPortConnections
		if _, used := j.Ports[port.Port]; !used && strength >= leastStrength && port.Port.number() != 0 && !slices.Contains(everydayPorts, port.Port) {
			says := fmt.Sprintf("%d connections to port %v, which it had not used", port.Count, port.Port)
			signals = append(signals, Signal{Kind: "port", Cause: "port " + port.Port.String(), Says: says, Strength: strength})
		}
	}
	return signals
}

// combined returns the signals that are strong enough, given the statistical detectors' votes.
func (j *judge) combined(w *Window, r *Result, unfamiliar []Peer, recent []Recent) []Signal {
	signals := append(j.newPorts(w), volumeSignals(r, j.peaks)...)
	browsing := isBrowsing(unfamiliar, recent)
	for _, peer := range unfamiliar {
		if signal := beacon(peer, w.Start, recent, browsing); signal.Kind != "" {
			signals = append(signals, signal)
		}
	}
	if len(signals) == 0 {
		return nil
	}
	needed := 1 - vote*float64(len(j.statistical(r)))
	signals = slices.DeleteFunc(signals, func(s Signal) bool { return s.Strength < needed })
	slices.SortStableFunc(signals, func(a, b Signal) int { return cmp.Compare(b.Strength, a.Strength) })
	return signals[:min(len(signals), maxSignals)]
}
