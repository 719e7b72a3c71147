// Package indicator knows which addresses, domains and URLs say nothing about who contacted them.
package indicator

import (
	_ "embed" // the lists
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed networks.txt
	networksText string
	//go:embed domains.txt
	domainsText string
)

// Common reports whether an address, domain or URL is infrastructure that clean machines contact
// too: a local network, a public resolver, or a system's checks, updates and telemetry. It is safe
// for concurrent use.
func Common(indicator string) bool {
	host := Host(indicator)
	if address, err := netip.ParseAddr(host); err == nil {
		return commonAddress(address.Unmap())
	}
	return commonDomain(host)
}

// Host returns the lower-case domain or address of a URL, a host and port, a domain or an address.
func Host(indicator string) string {
	host := strings.ToLower(strings.TrimSpace(indicator))
	if scheme, rest, isURL := strings.Cut(host, "://"); isURL && !strings.ContainsAny(scheme, "./?") {
		host = rest
	}
	// The authority is cut out by hand, because net/url refuses many URLs that malware requests.
	if end := strings.IndexAny(host, `/\?#`); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if strings.HasPrefix(host, "[") || strings.Count(host, ":") == 1 {
		host = (&url.URL{Host: host}).Hostname()
	}
	return strings.TrimSuffix(host, ".")
}

func commonAddress(address netip.Addr) bool {
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(networks(), func(network netip.Prefix) bool { return network.Contains(address) })
}

func commonDomain(name string) bool {
	first, _, qualified := strings.Cut(name, ".")
	// Windows asks for bare names on its local network, and looks for a proxy and a tunnel router
	// under whatever suffix that network has.
	if !qualified || first == "wpad" || first == "isatap" || domains()[name] {
		return true
	}
	for i := range len(name) {
		if name[i] == '.' && domains()[name[i:]] {
			return true
		}
	}
	return false
}

var networks = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, entry := range entries(networksText) {
		if address, err := netip.ParseAddr(entry); err == nil {
			prefixes = append(prefixes, netip.PrefixFrom(address, address.BitLen()))
		} else {
			prefixes = append(prefixes, netip.MustParsePrefix(entry))
		}
	}
	return prefixes
})

var domains = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, entry := range entries(domainsText) {
		names[entry], names[strings.TrimPrefix(entry, ".")] = true, true
	}
	return names
})

func entries(list string) (words []string) {
	for line := range strings.Lines(list) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return words
}
