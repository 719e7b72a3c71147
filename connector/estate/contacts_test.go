package estate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestDomainsAreFoundHoweverEventsSpellThem(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	lookup := func(address, name string) object {
		return object{"@timestamp": now, "source.ip": address, "destination.ip": "9.9.9.9", "destination.port": 53, "dns.question.name": name}
	}
	// The sample writes these names, so none may be read as an expression.
	domains := []string{"evil.duckdns.org", `x"|.*|"y.org`, `.*\.org`, strings.Repeat(`"`, 400) + ".org"}
	for i := range 490 {
		domains = append(domains, fmt.Sprintf("%s%d.example.org", strings.Repeat("long", 15), i))
	}
	s.send(lookup("10.0.0.1", "Evil.DuckDNS.org"), lookup("10.0.0.2", "evil.duckdns.org.au"), lookup("10.0.0.3", `X"|.*|"y.org`))
	s.run()
	s.analyse("a", now.Add(-time.Hour), object{"detections": "QakBot", "network": object{"hosts": domains}})
	s.run()
	s.send(lookup("10.0.0.4", "EVIL.duckdns.org."), lookup("10.0.0.5", strings.ToUpper(domains[len(domains)-1])))
	s.run()
	if hosts := s.hosts(); len(hosts) != 4 {
		t.Errorf("got %v, want all but 10.0.0.2", hosts)
	}
	s.expectSameHostsAsFiles("either order")
}

func TestAddressesAreFoundHoweverEventsSpellThem(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	send := func(network string) {
		events := []any{object{"@timestamp": now, "source.ip": network + "100", "destination.ip": "10.9.9.9", "url.domain": "45.33.1.1"}}
		for i, server := range []string{"2a01:4f8:0:0:0:0:0:ab", "2A01:4F8::AB", "2a01:04f8:0000:0000:0000:0000:0000:00ab", "::ffff:45.33.1.1", "0:0:0:0:0:ffff:2d21:101"} {
			events = append(events, object{"@timestamp": now, "winlog.event_data": object{"SourceIp": fmt.Sprint(network, i+1), "DestinationIp": server}})
		}
		s.send(events...)
		s.run()
	}
	send("10.0.1.")
	s.analyse("a", now.Add(-time.Hour), object{"detections": "QakBot", "network": object{"hosts": []string{"45.33.1.1", "2a01:4f8::ab"}}})
	s.run()
	s.expectSameHostsAsFiles("events, then report")
	s.events = s.Name + "-beats-2" // mapped as text
	send("10.0.2.")
	if s.expectSameHostsAsFiles("report, then events"); len(s.hosts()) != 12 {
		t.Errorf("got %v", s.hosts())
	}
}

func TestAnySysmonEventWithHashesIsRead(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	s.analyse("a", now.Add(-time.Hour), object{"detections": "QakBot"})
	s.send(object{"@timestamp": now, "winlog": object{
		"computer_name": "desk", "event_id": 27, "provider_name": "Microsoft-Windows-Sysmon",
		"event_data": object{"TargetFilename": `C:\a.exe`, "Hashes": "SHA256=" + hash("A")},
	}})
	s.run()
	s.expectSameHostsAsFiles("a blocked executable")
	s.expect("hosts", s.hosts(), "desk high sighting")
}
