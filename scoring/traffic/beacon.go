package traffic

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"
)

// Hindsight is how far back a window looks for a beacon's rhythm.
const Hindsight = 2 * time.Hour

const (
	// maxBeaconBytes, per connection, sets check-ins apart from video and downloads, which are regular too.
	maxBeaconBytes = 100_000
	// A page load is over in a minute or two. Contact in this many minutes of the ten, and in
	// this many slots, is a program's.
	persistentMinutes, persistentSlots = 5, 10
	// A rhythm takes this many intervals, of which steadyShare are within jitter of their median.
	rhythmIntervals = 5
	steadyShare     = 0.8
	jitter          = 0.3
	maxStrangers    = 256
	// With browsingStrangers in hindsight somebody is at the machine, and open pages poll every few
	// minutes. Then only a rhythm up to fastRhythm counts, and persistence takes twice the slots.
	browsingStrangers = 40
	fastRhythm        = 150 * time.Second
	// Time servers are drawn from a pool, and asked at a steady rate.
	timePort = udp | 123
)

// strangers returns the peers that the host has no past with, and that carry little.
func strangers(b *Baseline, w *Window) []Peer {
	var peers []Peer
	for _, peer := range w.Peers {
		if peer.Port != timePort && peer.Bytes <= maxBeaconBytes*peer.Connections && !b.knows(peer.Network) {
			peers = append(peers, peer)
		}
	}
	return peers
}

func remember(peers []Peer) []Stranger {
	var all []Stranger
	for _, peer := range peers {
		all = append(all, Stranger{keyOf(peer.Addr), peer.Slots})
	}
	slices.SortFunc(all, func(a, b Stranger) int { return cmp.Compare(a.Key, b.Key) })
	return slices.Clone(all[:min(len(all), maxStrangers)])
}

func isBrowsing(unfamiliar []Peer, recent []Recent) bool {
	count := len(unfamiliar)
	for _, earlier := range recent {
		count += max(0, len(earlier.Strangers)-2) // a beacon or two are no sign of a person
	}
	return count >= browsingStrangers
}

// beacon weighs one stranger, given the host's earlier windows, oldest first.
func beacon(peer Peer, start time.Time, recent []Recent, browsing bool) Signal {
	minutes := minutesIn(peer.Slots)
	strength := min(float64(minutes)/persistentMinutes, float64(bits.OnesCount64(peer.Slots))/float64(persistentSlots*(1+rank(browsing))))
	interval, count := rhythm(peer, start, recent)
	if browsing && interval > fastRhythm {
		count = 0
	}
	regularity := float64(count) / rhythmIntervals
	if max(strength, regularity) < leastStrength {
		return Signal{}
	}
	how := fmt.Sprintf("%d times, in %d of the 10 minutes", peer.Connections, minutes)
	if regularity > strength {
		how = fmt.Sprintf("about every %v, %d times running", interval, count+1)
	}
	return Signal{
		Kind: "beacon", Cause: "peer " + peer.Addr.String(), Strength: max(strength, regularity), Peer: peer.Addr, Network: peer.Network,
		Says: fmt.Sprintf("contacted a new peer, %v on port %v, %s", peer.Addr, peer.Port, how),
	}
}

func minutesIn(slots uint64) (minutes int) {
	const perMinute = int(time.Minute / slotLength)
	for ; slots != 0; slots >>= perMinute {
		minutes += rank(slots&(1<<perMinute-1) != 0)
	}
	return minutes
}

// rhythm returns the usual interval between contacts and how many intervals keep to it, or zero
// when too few do.
func rhythm(peer Peer, start time.Time, recent []Recent) (time.Duration, int) {
	var slots []int
	key := keyOf(peer.Addr)
	for _, earlier := range recent {
		if i, found := slices.BinarySearchFunc(earlier.Strangers, key, func(s Stranger, k Key) int { return cmp.Compare(s.Key, k) }); found {
			slots = appendSlots(slots, earlier.Strangers[i].Slots, int(earlier.Start.Sub(start)/slotLength))
		}
	}
	intervals := burstIntervals(appendSlots(slots, peer.Slots, 0))
	if len(intervals) < rhythmIntervals-1 {
		return 0, 0
	}
	median := quantile(0.5, intervals)
	steady := 0
	for _, interval := range intervals {
		steady += rank(math.Abs(interval-median) <= max(1, jitter*median))
	}
	if float64(steady) < steadyShare*float64(len(intervals)) {
		return 0, 0
	}
	return time.Duration(median) * slotLength, steady
}

func appendSlots(slots []int, set uint64, offset int) []int {
	for ; set != 0; set &= set - 1 {
		slots = append(slots, offset+bits.TrailingZeros64(set))
	}
	return slots
}

// burstIntervals takes neighbouring slots as one contact, since a check-in may be several connections.
func burstIntervals(slots []int) []float64 {
	var intervals []float64
	for i, began := 1, 0; i < len(slots); i++ {
		if slots[i] > slots[i-1]+1 {
			intervals, began = append(intervals, float64(slots[i]-slots[began])), i
		}
	}
	return intervals
}
