package host

import (
	"net/netip"
	"slices"
	"time"
)

// lease is how long before and after its own events a host keeps an address that no other claims.
const lease = 24 * time.Hour

// Directory says which host an address was at a time, and which are guests or relays.
type Directory struct {
	// Size is the number of hosts with events of their own. Above SmallEstate it need not be exact.
	Size int

	guests   map[string]time.Time
	bindings map[netip.Addr][]binding
	relays   Relays
}

type binding struct {
	host string
	Span
}

// Relays has the addresses that act for others: true for a proxy, which looks names up and
// connects, and false for a resolver, which only looks them up.
type Relays map[netip.Addr]bool

// Add notes a resolver or a proxy.
func (r Relays) Add(address netip.Addr, proxy bool) { r[address] = r[address] || proxy }

// AddVias notes the relays that contacts went through.
func (r Relays) AddVias(traces []Trace) {
	for _, trace := range traces {
		if trace.Via.IsValid() {
			r.Add(trace.Via, trace.Way != LookedUp)
		}
	}
}

// NewDirectory returns a directory with no addresses bound. The keys of guests are the names and
// addresses that are never hosts. Relays may be added to later.
func NewDirectory(guests map[string]time.Time, relays Relays) *Directory {
	return &Directory{guests: guests, bindings: map[netip.Addr][]binding{}, relays: relays}
}

// DirectoryOf returns the directory of an estate whose journals are all in hand.
func DirectoryOf(guests *Guests, journals []*Journal, relays Relays) *Directory {
	d, names := NewDirectory(guests.Among(journals), relays), map[string]bool{}
	for _, j := range journals {
		if d.Bind(j); j.HasOwnEvents() {
			names[j.Host] = true
		}
	}
	d.Size = len(names)
	return d
}

// Bind takes a journal's addresses.
func (d *Directory) Bind(j *Journal) {
	for address, span := range j.Addresses {
		d.bindings[address] = append(d.bindings[address], binding{j.Host, span})
	}
}

// relayed reports whether a host's contact was probably on a client's behalf.
func (d *Directory) relayed(host string, trace *Trace) bool {
	for address, proxy := range d.relays {
		if (proxy || trace.Way == LookedUp) && d.HostAt(address, trace.Time) == host {
			return true
		}
	}
	return false
}

// HostAt returns the host whose events nearest in time gave the address as its own. The address
// stands for itself when there is none, or when several had it at once, as with Docker's bridge.
func (d *Directory) HostAt(address netip.Addr, at time.Time) string {
	var hosts []string
	nearest := lease
	for _, b := range d.bindings[address] {
		distance := b.distance(at)
		if distance < nearest {
			hosts, nearest = hosts[:0], distance
		}
		if distance == nearest && !slices.Contains(hosts, b.host) {
			hosts = append(hosts, b.host)
		}
	}
	if len(hosts) == 1 {
		return hosts[0]
	}
	return address.String()
}

// resolve returns the host that a name or address is at a time, or nothing for a guest.
func (d *Directory) resolve(host string, at time.Time) string {
	if address := AddressOf(host); address.IsValid() {
		host = d.HostAt(address, at)
	}
	if _, guest := d.guests[host]; guest {
		return ""
	}
	return host
}

// AddressOf returns the address of a host that has no name, or else the zero address.
func AddressOf(host string) netip.Addr {
	address, _ := netip.ParseAddr(host)
	return address
}
