package traffic

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"net/netip"
	"slices"
	"time"
)

// conversation is what one sensor saw between a host and one port of one peer. It holds no
// pointers, so that the garbage collector need not look through a million of them.
type conversation struct {
	peer    [16]byte
	port    Port
	sensor  uint16
	inbound bool
}

type counters struct {
	connections, bytes, sent, packets int64
	slots                             uint64
}

func (c *counters) add(other counters) {
	c.connections += other.connections
	c.bytes += other.bytes
	c.sent += other.sent
	c.packets += other.packets
	c.slots |= other.slots
}

// reconcile joins two sensors' views of one conversation: the fuller one counts.
func (c *counters) reconcile(other counters) {
	c.connections = max(c.connections, other.connections)
	c.bytes = max(c.bytes, other.bytes)
	c.sent = max(c.sent, other.sent)
	c.packets = max(c.packets, other.packets)
	c.slots |= other.slots
}

// maxConversations bounds a window's memory, however many flows it has.
const maxConversations = 1024

// anyone stands for the peers that are not told apart.
var anyone [16]byte

// ledger adds up one host's window. Past maxConversations it tells apart only the peers whose hash
// ends in `thinning` zero bits, which gives the same result in any order; totals stay exact.
type ledger struct {
	entries  []entry
	places   map[conversation]int32
	named    int
	thinning int
}

type entry struct {
	conversation
	counters
}

func newLedger() *ledger { return &ledger{places: map[conversation]int32{}} }

func (l *ledger) add(c conversation, counts counters) {
	for l.enter(c, counts); l.named > maxConversations && l.thinning < 64; {
		l.thin()
	}
}

func (l *ledger) enter(c conversation, counts counters) {
	if l.thinning > 0 && !l.keeps(c) {
		c = c.anonymous()
	}
	if place, known := l.places[c]; known {
		l.entries[place].add(counts)
		return
	}
	l.places[c], l.entries = int32(len(l.entries)), append(l.entries, entry{c, counts})
	l.named += rank(c.peer != anyone)
}

func (l *ledger) keeps(c conversation) bool {
	return c.peer == anyone || bits.TrailingZeros64(mix(c.peer, c.port)) >= l.thinning
}

func (l *ledger) thin() {
	l.thinning++
	all := l.entries
	// Entries are added back over themselves, never ahead of the one being read.
	l.entries, l.named = all[:0], 0
	clear(l.places)
	for _, e := range all {
		l.enter(e.conversation, e.counters)
	}
}

const lastServicePort = 1023

func (c conversation) anonymous() conversation {
	c.peer = anyone
	if c.port.number() > lastServicePort {
		c.port = c.port.transport()
	}
	return c
}

// compareEntries ignores the sensor. It is on the hot path, so it stops at the first difference.
func compareEntries(a, b entry) int {
	for _, at := range [2]int{0, 8} {
		if x, y := binary.BigEndian.Uint64(a.peer[at:]), binary.BigEndian.Uint64(b.peer[at:]); x != y {
			return cmp.Compare(x, y)
		}
	}
	return 2*cmp.Compare(a.port, b.port) + rank(a.inbound) - rank(b.inbound)
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// reconciled yields each conversation once, in order, whatever number of sensors saw it. Nothing
// may be added afterwards.
func (l *ledger) reconciled(yield func(conversation, counters) bool) {
	slices.SortFunc(l.entries, compareEntries)
	var counts counters
	for i, e := range l.entries {
		counts.reconcile(e.counters)
		if i+1 < len(l.entries) && compareEntries(e, l.entries[i+1]) == 0 {
			continue
		}
		if !yield(e.conversation, counts) {
			return
		}
		counts = counters{}
	}
}

func (l *ledger) window(host netip.Addr, start time.Time, internal func(netip.Addr) bool) *Window {
	w := &Window{Host: host, Start: start, Peers: make([]Peer, 0, l.named)}
	ports := map[Port]int64{}
	var busiest int64
	for c, counts := range l.reconciled {
		w.count(c, counts)
		if c.inbound || counts.connections == 0 {
			continue
		}
		ports[c.port] += counts.connections
		address := netip.AddrFrom16(c.peer).Unmap()
		if !address.IsGlobalUnicast() {
			continue
		}
		if len(w.Peers) == 0 || w.Peers[len(w.Peers)-1].Addr != address {
			w.Peers, busiest = append(w.Peers, Peer{Addr: address, Network: networkOf(address, internal(address))}), 0
		}
		peer := &w.Peers[len(w.Peers)-1]
		peer.Connections, peer.Bytes, peer.Slots = peer.Connections+counts.connections, peer.Bytes+counts.bytes, peer.Slots|counts.slots
		if counts.connections > busiest {
			peer.Port, busiest = c.port, counts.connections
		}
	}
	w.Ports = busiestPorts(ports)
	w.PeerCount = int(min(int64(len(w.Peers))<<min(l.thinning, 32), w.Connections))
	w.Features[UDP] /= 1000
	w.Features[TCP] /= 1000
	w.Features[FrameRate] = float64(w.Packets) / Length.Seconds()
	return w
}

const dnsPort, httpsPort = 53, 443

// refusalBytes is the most that a closed port answers with.
const refusalBytes = 60

var (
	mailPorts = []uint16{25, 465, 587}
	// 8080 is left out: more application servers than proxies listen on it.
	proxyPorts = []uint16{1080, 3128, 8118}
)

func (w *Window) count(c conversation, counts counters) {
	port := c.port.number()
	w.Bytes += counts.bytes
	w.Packets += counts.packets
	switch c.port.transport() {
	case udp:
		w.Features[UDP] += float64(counts.bytes)
	case tcp:
		w.Features[TCP] += float64(counts.bytes)
	}
	if port == httpsPort {
		w.Features[HTTPS] += float64(counts.bytes)
	}
	if c.inbound {
		served := c.peer != anyone && counts.sent > refusalBytes*counts.connections
		w.Resolver = w.Resolver || served && c.port == udp|dnsPort
		w.Proxy = w.Proxy || served && slices.Contains(proxyPorts, port)
		return
	}
	w.Connections += counts.connections
	w.Sent += counts.sent
	if port == dnsPort {
		w.Features[DNS] += float64(counts.connections)
	} else if slices.Contains(mailPorts, port) {
		w.Features[Mail] += float64(counts.connections)
	}
}
