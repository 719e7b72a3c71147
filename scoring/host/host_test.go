package host

import (
	"fmt"
	"io/fs"
	"math"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"malrisk/configs"
	"malrisk/scoring"
	"malrisk/scoring/activity"
)

const day = 24 * time.Hour

var (
	noon    = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	desk    = netip.MustParseAddr("10.0.0.5")
	server  = netip.MustParseAddr("10.0.0.2")
	control = netip.MustParseAddr("45.33.1.9")
)

func builtInRules(t testing.TB) *activity.Rules {
	names, _ := fs.Glob(configs.Files, "rules/*.yaml")
	files := make([]activity.File, len(names))
	for i, name := range names {
		content, _ := configs.Files.ReadFile(name)
		if err := yaml.Unmarshal(content, &files[i].Rules); err != nil {
			t.Fatal(name, err)
		}
	}
	rules, err := activity.Compile(files)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func watch(name, family string, score float64, dropped ...scoring.File) *Watch {
	sample := &scoring.Sample{
		ID: name, Target: scoring.Target{File: scoring.File{Name: name + ".exe", SHA256: name, MD5: name + "-md5"}}, Dropped: dropped,
		Run: scoring.Run{Started: noon, Ended: noon.Add(4 * time.Minute), Guest: scoring.Guest{Names: []string{"Win10"}, Addresses: []string{"192.168.56.101"}}},
		Indicators: scoring.Indicators{
			IPs: []string{control.String(), "8.8.8.8"}, Domains: []string{"www.msftconnecttest.com"}, URLs: []string{"http://bad-domain.top/a"},
		},
	}
	return NewWatch(sample, Verdict{Score: score, Level: scoring.LevelOf(score), Family: family})
}

func ran(host string, when time.Duration, hashes ...string) scoring.Observation {
	return scoring.Observation{Time: noon.Add(when), Host: host, Files: []scoring.SeenFile{{Hashes: hashes, Ran: true}}}
}

func command(host string, when time.Duration, line string, addresses ...netip.Addr) scoring.Observation {
	return scoring.Observation{Time: noon.Add(when), Host: host, Addresses: addresses, Event: scoring.Event{Kind: scoring.Command, Value: line}}
}

func onWire(contact scoring.Contact) scoring.Observation {
	return scoring.Observation{Time: noon, Host: "sensor", Contact: &contact}
}

func assess(t testing.TB, watches []*Watch, anomalies []Anomaly, observations ...scoring.Observation) []*Result {
	watchlist := NewWatchlist(watches)
	collector := NewCollector(scoring.Estate{}, builtInRules(t), watchlist)
	for _, o := range observations {
		collector.Add(&o)
	}
	journals, traces, relays := collector.Journals(), collector.Traces(), Relays{}
	relays.AddVias(traces)
	directory := DirectoryOf(NewGuests(scoring.Estate{}, watches), journals, relays)
	sightings := watchlist.AllSightings(traces, directory)
	return Score(directory, journals, sightings, anomalies)
}

func expect(t *testing.T, results []*Result, want string) {
	t.Helper()
	var got []string
	for _, r := range results {
		sum := 0.0
		for _, e := range r.Evidence {
			sum += e.Contribution
		}
		if math.Abs(sum-r.Score) > 1e-9 {
			t.Errorf("%s scores %v, but its contributions add up to %v", r.Host, r.Score, sum)
		}
		if r.Score > 0 {
			got = append(got, fmt.Sprintf("%s=%.0f", r.Host, r.Score))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("scores %v, want %s", got, want)
	}
}

func TestSightingsInEitherOrderWithinReach(t *testing.T) {
	expect(t, assess(t, []*Watch{watch("bad", "", 80), watch("tool", "", 10)}, nil,
		ran("EARLY.corp.example", -7*day, "bad"), ran("early", -7*day+time.Hour, "bad", "bad-md5"), ran("late", 29*day, "bad-md5"),
		ran("too-early", -32*day, "bad"), ran("too-late", 31*day, "bad"), ran("clean", 0, "tool"),
	), "late=80 early=80")
}

func TestOnlyTellingDroppedFilesCount(t *testing.T) {
	file := func(hash string, size int64) scoring.File { return scoring.File{SHA256: hash, Size: size} }
	watches := []*Watch{
		watch("a", "qakbot", 80, file("payload", 9000), file("shared", 9000), file("stock", 9000), file("spreading", 9000), file(emptyHashes[2], 0), file("flag", 1)),
		watch("b", "qakbot", 60, file("payload", 9000)),
		watch("c", "lockbit", 90, file("shared", 9000)),
	}
	observations := []scoring.Observation{ran("victim", -day, "payload"), ran("bystander", 0, "shared"), ran("bystander", 0, emptyHashes[2]), ran("bystander", 0, "flag")}
	for i := range stockHosts {
		observations = append(observations, ran(fmt.Sprint("old", i), -day, "stock"), ran(fmt.Sprint("new", i), day, "spreading"))
	}
	expect(t, assess(t, watches, nil, observations...), "new0=73 new1=73 new2=73 new3=73 new4=73 victim=73")
}

func TestContactsGoToTheClientNotItsResolverOrSensor(t *testing.T) {
	upstream := netip.MustParseAddr("8.8.8.8")
	expect(t, assess(t, []*Watch{watch("bad", "", 80)}, nil,
		command("desk", -time.Hour, "notepad", desk), command("dc", 0, "notepad", server),
		onWire(scoring.Contact{Client: desk, Server: server, Domain: "bad-domain.top", Lookup: true}),
		onWire(scoring.Contact{Client: server, Server: upstream, Domain: "bad-domain.top", Lookup: true}),
		onWire(scoring.Contact{Client: netip.MustParseAddr("10.0.0.6"), Server: control}),
		onWire(scoring.Contact{Client: netip.MustParseAddr("10.0.0.7"), Server: upstream, Domain: "www.msftconnecttest.com", Lookup: true}),
		onWire(scoring.Contact{Client: netip.MustParseAddr("198.51.100.1"), Server: control}),
	), "10.0.0.6=48 desk=40")
}

func TestAddressesAreBoundForATime(t *testing.T) {
	directory := NewDirectory(nil, nil)
	for host, hours := range map[string][2]time.Duration{"a": {0, 2}, "b": {5, 8}, "c": {7, 9}} {
		directory.Bind(&Journal{Host: host, Addresses: map[netip.Addr]Span{desk: {noon.Add(hours[0] * time.Hour), noon.Add(hours[1] * time.Hour)}}})
	}
	for hour, want := range map[time.Duration]string{1: "a", 3: "a", 4: "b", 7: "10.0.0.5", 20: "c", 40: "10.0.0.5"} {
		if got := directory.HostAt(desk, noon.Add(hour*time.Hour)); got != want {
			t.Errorf("at hour %d the address is %s, want %s", hour, got, want)
		}
	}
}

func TestNetworkEvidenceAloneStaysMediumAndHealthOnlyCorroborates(t *testing.T) {
	var anomalies []Anomaly
	for i := range time.Duration(60) {
		anomalies = append(anomalies, Anomaly{Traffic, desk, noon.Add(i * 10 * time.Minute), "a"}, Anomaly{Intrusion, desk, noon, "b"})
	}
	health := []scoring.Observation{
		{Time: noon, Host: "desk", Addresses: []netip.Addr{desk}, Load: new(0.99)}, {Time: noon.Add(time.Hour), Host: "desk", Load: new(0.1)},
		{Time: noon, Addresses: []netip.Addr{desk}, Probe: &scoring.Probe{Down: true}},
	}
	expect(t, assess(t, nil, nil, health...), "")
	expect(t, assess(t, nil, anomalies[:1]), "10.0.0.5=16")
	expect(t, assess(t, nil, anomalies[:1], health...), "desk=32")
	expect(t, assess(t, nil, anomalies, health...), "desk=47")
	expect(t, assess(t, nil, anomalies, append(health, command("desk", 0, "vssadmin delete shadows /all"))...), "desk=79")
}

func TestGuestsAreEvidenceNotHosts(t *testing.T) {
	const wipe = "vssadmin delete shadows /all"
	guestAddress, watches := netip.MustParseAddr("192.168.56.101"), []*Watch{watch("bad", "", 80)}
	skewed := command("WIN10", -200*day, wipe)
	skewed.Ingested = noon.Add(time.Minute)
	during := []scoring.Observation{command("win10", time.Minute, wipe), command("desktop-x", time.Minute, wipe, guestAddress), skewed}
	outside := []scoring.Observation{command("win10", time.Hour, wipe), command("laptop", 5*day, wipe, guestAddress)}
	expect(t, assess(t, watches, []Anomaly{{Traffic, guestAddress, noon.Add(-9 * day), "a"}}, slices.Concat(during, outside)...), "laptop=48")
	for i, o := range slices.Concat(during, outside) {
		witness := NewWitness(NewGuests(scoring.Estate{}, watches), builtInRules(t))
		witness.Add(&o)
		if hits := witness.Hits()["bad"]; (hits != nil) != (i < len(during)) {
			t.Errorf("observation %d gave %v", i, hits)
		}
	}
}

func TestCommonplaceNeedsManyUnrelatedSamples(t *testing.T) {
	var watches []*Watch
	for i := range manyKin {
		watches = append(watches, watch(fmt.Sprint("kin", i), "qakbot", 80, scoring.File{SHA256: "payload"}), watch(fmt.Sprint("other", i), "", 80, scoring.File{SHA256: "lock"}))
	}
	if common := Commonplace(watches); !common["lock"] || common["payload"] || len(Commonplace(watches[:manyKin])) > 0 {
		t.Errorf("got %v", common)
	}
}
