package estate

import (
	"bytes"
	"context"
	"net/netip"
	"slices"

	"malrisk/connector/elastic"
	"malrisk/scoring/host"
)

// share is the flows of some of the hosts in a chunk. A window with more flows than fit in hand is
// read a share at a time, so that memory does not grow with them.
type share struct {
	span
	// low and high bound the hosts' addresses, high excluded. One that is not valid is no bound.
	low, high netip.Addr
	flows     elastic.Object
}

// compareAddresses orders as the engine does, with IPv4 mapped into IPv6.
func compareAddresses(a, b netip.Addr) int {
	x, y := a.As16(), b.As16()
	return bytes.Compare(x[:], y[:])
}

func (s share) has(address netip.Addr) bool {
	return (!s.low.IsValid() || compareAddresses(address, s.low) >= 0) && (!s.high.IsValid() || compareAddresses(address, s.high) < 0)
}

func (s share) isLast() bool { return !s.high.IsValid() }

func (c *cluster) sharesOf(ctx context.Context, chunk span, networks []netip.Prefix) ([]share, error) {
	whole := []share{{span: chunk, flows: flowQuery}}
	if chunk.count <= inHand || c.fields["source.ip"].Type != "ip" || c.fields["destination.ip"].Type != "ip" {
		return whole, nil
	}
	sources, err := c.client.Values(ctx, c.indices, chunk.query(inNetworks("source.ip", networks)), "source.ip")
	if err != nil || len(sources) == 0 {
		return whole, err
	}
	hosts := make([]netip.Addr, len(sources))
	for i, source := range sources {
		hosts[i] = host.AddressOf(source)
	}
	slices.SortFunc(hosts, compareAddresses)
	shares := make([]share, min(len(hosts), 1+chunk.count/inHand*2))
	for i := range shares {
		s := &shares[i]
		s.span = span{chunk.from, chunk.to, chunk.count / len(shares)}
		bounds := elastic.Object{}
		if i > 0 {
			s.low = shares[i-1].high
			bounds["gte"] = s.low
		}
		if i+1 < len(shares) {
			s.high = hosts[(i+1)*len(hosts)/len(shares)]
			bounds["lt"] = s.high
		}
		within := func(field string) elastic.Object {
			return elastic.All(elastic.Range(field, bounds), inNetworks(field, networks))
		}
		// Sysmon's own address fields are keywords, which have no order by address.
		s.flows = elastic.All(flowQuery, elastic.Any(within("source.ip"), within("destination.ip"), elastic.Not(elastic.Exists("source.ip"))))
	}
	return shares, nil
}

func inNetworks(field string, networks []netip.Prefix) elastic.Object {
	var queries []elastic.Object
	for _, network := range networks {
		queries = append(queries, elastic.Term(field, network.Masked()))
	}
	return anyOf(queries)
}
