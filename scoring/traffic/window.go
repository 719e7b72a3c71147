package traffic

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring/ml/splitmix"
)

// Length is the length of a window. Windows start at its multiples.
const Length = 10 * time.Minute

// A window is cut into slots, to remember when a peer was contacted in one word.
const (
	slotLength = 10 * time.Second
	slotCount  = int(Length / slotLength)
)

// Window is one host's traffic in ten minutes.
type Window struct {
	Host     netip.Addr
	Start    time.Time
	Features Features
	// Bytes and Packets count both directions of all the host's flows.
	Bytes, Packets int64
	// Connections, Sent and PeerCount are of the flows that the host opened.
	Connections, Sent int64
	PeerCount         int
	// Ports counts the connections that the host opened, most used first.
	Ports []PortCount
	// Peers are those that the host contacted, in address order; a sample when there are very many.
	Peers []Peer
	// Resolver and Proxy say that the host served others of the estate as one.
	Resolver, Proxy bool
}

// Port is a transport and a destination port.
type Port uint32

const (
	otherTransport Port = iota << 16
	tcp
	udp
)

func portOf(transport string, number uint16) Port {
	switch transport {
	case "tcp":
		return tcp | Port(number)
	case "udp":
		return udp | Port(number)
	case "":
		return otherTransport | Port(number)
	}
	return otherTransport // sensors put ICMP's type or code where the port would be
}

func (p Port) number() uint16  { return uint16(p) }
func (p Port) transport() Port { return p &^ 0xffff }

func (p Port) String() string {
	return fmt.Sprintf("%d%s", p.number(), map[Port]string{tcp: "/tcp", udp: "/udp"}[p.transport()])
}

// PortCount is the number of connections to a port.
type PortCount struct {
	Port  Port
	Count int64
}

// Peer is an address that the host contacted.
type Peer struct {
	Addr netip.Addr
	// Port is the one used most.
	Port               Port
	Connections, Bytes int64
	// Slots has a bit for each slot in which a connection began.
	Slots uint64
	// Network is what the host must have contacted before for the peer to be familiar.
	Network Key
}

// Key is a short hash of an address or a network.
type Key = uint32

func keyOf(address netip.Addr) Key { return Key(mix(address.As16(), 0)) }

// networkOf takes an outside peer with its neighbours, since services move within their provider's range.
func networkOf(address netip.Addr, internal bool) Key {
	if internal {
		return keyOf(address)
	}
	bits := 24
	if address.Is6() {
		bits = 48
	}
	return keyOf(netip.PrefixFrom(address, bits).Masked().Addr())
}

// mix is stored in baselines, so it must be the same in every process.
func mix(address [16]byte, port Port) uint64 {
	h := uint64(port)
	for _, word := range [2]uint64{binary.BigEndian.Uint64(address[:8]), binary.BigEndian.Uint64(address[8:])} {
		h = splitmix.Mix((h ^ word) + 0x9e3779b97f4a7c15)
	}
	return h
}

// maxPorts is how many of a window's ports are kept.
const maxPorts = 64

func busiestPorts(counts map[Port]int64) []PortCount {
	ports := make([]PortCount, 0, len(counts))
	for port, count := range counts {
		ports = append(ports, PortCount{port, count})
	}
	slices.SortFunc(ports, func(a, b PortCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Port, b.Port))
	})
	return slices.Clone(ports[:min(len(ports), maxPorts)])
}
