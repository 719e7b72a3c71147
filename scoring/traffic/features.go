// Package traffic profiles each host's network traffic in ten-minute windows, and says when and
// how a window departs from the host's past.
package traffic

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// The six features of the published method, as positions in Features.
const (
	DNS = iota
	Mail
	UDP
	TCP
	HTTPS
	FrameRate
	featureCount
)

// Features are a window's DNS questions, mail connections, UDP kB, TCP kB, HTTPS bytes and
// frames per second.
type Features [featureCount]float64

// FeatureNames are the features' names in documents.
var FeatureNames = [featureCount]string{"dns", "mail", "udp_kb", "tcp_kb", "https_bytes", "frame_rate"}

// Correlation is Pearson's r. An idle window has none: it matches another idle window and nothing else.
func Correlation(a, b Features) float64 {
	if r := stat.Correlation(a[:], b[:], nil); !math.IsNaN(r) {
		return r
	}
	if a == b {
		return 1
	}
	return 0
}

// Deviations gives each feature's |a − b| / mean(a, b), in percent.
func Deviations(a, b Features) Features {
	var deviations Features
	for i := range deviations {
		if sum := a[i] + b[i]; sum > 0 {
			deviations[i] = 200 * math.Abs(a[i]-b[i]) / sum
		}
	}
	return deviations
}
