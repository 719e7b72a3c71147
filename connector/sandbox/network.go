package sandbox

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"malrisk/scoring"
)

// maxIndicators bounds each list for a sample that scans, or generates domains.
const maxIndicators = 500

func (r *Report) readNetwork(d *jx.Decoder) error {
	found := &r.sample.Indicators
	// senders counts connections by source: the guest opens them, and is the commonest.
	senders := map[string]int{}
	err := fields(d, func(key []byte) error {
		switch string(key) {
		case "hosts", "dead_hosts":
			return items(d, func() error {
				if d.Next() == jx.Object {
					return field(d, "ip", func() error { return texts(d, &found.IPs) })
				}
				return texts(d, &found.IPs)
			})
		case "domains", "dns", "http":
			return items(d, func() error { return readContact(d, found) })
		case "tcp", "udp":
			return items(d, func() error {
				var source string
				err := field(d, "src", func() error { return text(d, &source) })
				senders[source]++
				return err
			})
		}
		return d.Skip()
	})
	if guest := commonestPrivate(senders); guest != "" {
		r.sample.Run.Guest.Addresses = append(r.sample.Run.Guest.Addresses, guest)
	}
	return err
}

func readContact(d *jx.Decoder, found *scoring.Indicators) error {
	return fields(d, func(key []byte) error {
		switch string(key) {
		case "domain", "request", "hostname":
			return texts(d, &found.Domains)
		case "uri":
			return texts(d, &found.URLs)
		}
		return d.Skip()
	})
}

func commonestPrivate(counts map[string]int) (commonest string) {
	most := 0
	for text, count := range counts {
		address, err := netip.ParseAddr(text)
		if err == nil && address.IsPrivate() && (count > most || count == most && text > commonest) {
			commonest, most = text, count
		}
	}
	return commonest
}

// tidyIndicators also sorts addresses from names, which summaries mix, and drops the ports that
// stand beside dead hosts.
func tidyIndicators(found scoring.Indicators) scoring.Indicators {
	var ips, domains []string
	for _, text := range slices.Concat(found.IPs, found.Domains) {
		if address, err := netip.ParseAddr(text); err == nil {
			ips = append(ips, address.Unmap().WithZone("").String())
		} else if name := strings.TrimSuffix(strings.ToLower(text), "."); strings.Contains(name, ".") {
			domains = append(domains, name)
		}
	}
	bounded := func(texts []string) []string {
		texts = scoring.Distinct(texts)
		return texts[:min(len(texts), maxIndicators)]
	}
	return scoring.Indicators{IPs: bounded(ips), Domains: bounded(domains), URLs: bounded(found.URLs)}
}
