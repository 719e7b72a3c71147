package host

import (
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring/traffic"
)

// lease is how long before and after its own events a host keeps an address that no other claims.
const lease = 24 * time.Hour

// Directory says which host an address was at a time, and which are guests or relays.
type Directory struct {
	guests     *Guests
	guestNames map[string]bool
	bindings   map[netip.Addr][]binding
	relays     map[netip.Addr][]Way
	names      map[string]bool
}

type binding struct {
	host string
	Span
}

// NewDirectory returns a directory that knows only the guests that reports name.
func NewDirectory(guests *Guests) *Directory {
	return &Directory{
		guests: guests, guestNames: map[string]bool{}, names: map[string]bool{},
		bindings: map[netip.Addr][]binding{}, relays: map[netip.Addr][]Way{},
	}
}

// Learn takes a journal's addresses.
func (d *Directory) Learn(j *Journal) {
	if j.hasOwnEvents() {
		d.names[j.Host] = true
	}
	if d.guests.keeps(j) {
		d.guestNames[j.Host] = true
	}
	for address, span := range j.Addresses {
		d.bindings[address] = append(d.bindings[address], binding{j.Host, span})
	}
}

// hasOwnEvents is false for a journal that only uptime checks have written in.
func (j *Journal) hasOwnEvents() bool {
	return len(j.Outages) == 0 || len(j.Addresses)+len(j.Acts)+len(j.Loads) > 0
}

// Resolver says that an address looks names up for others.
func (d *Directory) Resolver(address netip.Addr) { d.relay(address, LookedUp) }

// Proxy says that an address looks names up and connects for others.
func (d *Directory) Proxy(address netip.Addr) {
	d.relay(address, LookedUp)
	d.relay(address, Connected)
}

func (d *Directory) relay(address netip.Addr, way Way) {
	if !slices.Contains(d.relays[address], way) {
		d.relays[address] = append(d.relays[address], way)
	}
}

// relayed reports whether a host's contact was probably on a client's behalf.
func (d *Directory) relayed(host string, trace *Trace) bool {
	for address, ways := range d.relays {
		if slices.Contains(ways, trace.Way) && d.HostAt(address, trace.Time) == host {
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
	if address, ok := isAddress(host); ok {
		host = d.HostAt(address, at)
	}
	if d.guestNames[host] || d.guests.runs[host] != nil {
		return ""
	}
	return host
}

// Guests returns, sorted, the names and addresses that are never hosts.
func (d *Directory) Guests() []string {
	names := d.guests.Names()
	for name := range d.guestNames {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Observe takes what a judged window says about hosts: a relay's role, and an anomaly if it is one.
func (d *Directory) Observe(r *traffic.Result, anomalies []Anomaly) []Anomaly {
	if r.Resolver {
		d.Resolver(r.Host)
	}
	if r.Proxy {
		d.Proxy(r.Host)
	}
	if !r.Anomalous() {
		return anomalies
	}
	return append(anomalies, Anomaly{Traffic, r.Host, r.Start, r.Reason()})
}
