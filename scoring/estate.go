package scoring

import (
	"net/netip"
	"slices"
	"strings"
)

// Estate says which addresses and names are the organisation's hosts.
type Estate struct {
	// Networks are the estate's address ranges. With none, the private ranges are.
	Networks []netip.Prefix
	// KeepDomains is for estates in which web.a.example and web.b.example are different machines.
	KeepDomains bool
}

// Contains reports whether a host of the estate could have the address.
func (e Estate) Contains(address netip.Addr) bool {
	if len(e.Networks) == 0 {
		return address.IsPrivate()
	}
	return address.IsGlobalUnicast() &&
		slices.ContainsFunc(e.Networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// HostName normalises an endpoint's name. Beats differ in letter case, and in whether they add the domain.
func (e Estate) HostName(name string) string {
	name = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".")
	short, _, dotted := strings.Cut(name, ".")
	if e.KeepDomains || !dotted || strings.Trim(name, "0123456789.") == "" {
		return name
	}
	return short
}
