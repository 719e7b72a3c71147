package estate_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"malrisk/connector/document"
	"malrisk/connector/enginetest"
	"malrisk/connector/estate"
	"malrisk/scoring"
)

var changesSeed = flag.Uint64("changes.seed", 1, "the seed of the random estate")

// muddle makes reports and events that keep meeting: few hosts, addresses, files and servers over a few days.
type muddle struct {
	*site
	*rand.Rand
	now time.Time
}

func pick[T any](m muddle, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m muddle) when() time.Time { return m.now.Add(-time.Duration(m.IntN(16)) * 6 * time.Hour) }
func (m muddle) address() string { return fmt.Sprint("10.0.0.", 1+m.IntN(6)) }
func (m muddle) server() string  { return fmt.Sprint("45.33.1.", 1+m.IntN(3)) }

// file gives each of the files that samples drop to two hosts, so that none becomes stock, which is for good.
func (m muddle) file(host int) string { return hash(pick(m, "a", "b", "c", fmt.Sprint(1+host/2))) }

func (m muddle) event() object {
	at, number := m.when().Add(time.Duration(m.IntN(3))*time.Minute), m.IntN(6)
	name := fmt.Sprint("desk", number)
	return pick(m,
		started(at, name, pick(m, "a.exe", "vssadmin delete shadows /all"), m.file(number)),
		started(at, pick(m, "10.0.0.1", "win10"), "a.exe", hash("a")),
		// The cluster reads one such event for each host and window.
		object{"@timestamp": at.Add(-time.Duration(len(m.sent)%36) * 10 * time.Minute), "host.name": name, "host.ip": m.address()},
		object{"@timestamp": at, "source.ip": m.address(), "destination.ip": m.server(), "destination.port": 443},
		object{"@timestamp": at, "monitor.status": "down", "monitor.ip": m.address()},
	)
}

// report may replace an earlier one, and so take keys away from a watch.
func (m muddle) report() {
	sample := m.IntN(3)
	m.analyse(string(rune('a'+sample)), m.now.Add(-time.Duration(sample)*day), object{
		"detections": pick(m, "QakBot", "LockBit"), "network": object{"hosts": []string{m.server()}},
		"dropped": []object{{"sha256": hash(fmt.Sprint(1 + m.IntN(3))), "size": 9000}},
	})
}

func (s *site) expectSameHostsAsFiles(step string) {
	s.t.Helper()
	var samples []*scoring.Sample
	for _, digest := range stored[document.Digest](s, "digests") {
		samples = append(samples, digest.Sample())
	}
	results := map[string]*document.Sample{}
	for _, result := range stored[document.Sample](s, "samples") {
		results[result.Event.ID] = result
	}
	outcome := must(estate.Replay{Settings: s.settings}.Hosts(s.source, s.connector.Reader.Rules, samples, func(sample *scoring.Sample) *document.Sample {
		return results[sample.ID]
	}))
	if diff := cmp.Diff(byID(outcome.Hosts), byID(stored[document.Host](s, "hosts"))); diff != "" {
		s.t.Fatalf("%s: hosts (-files +cluster):\n%.3000s", step, diff)
	}
	if diff := cmp.Diff(byID(outcome.Samples), byID(stored[document.Sample](s, "samples"))); diff != "" {
		s.t.Fatalf("%s: samples (-files +cluster):\n%.3000s", step, diff)
	}
}

// refuse fails every write to a kind of index, until the function returned is called.
func (s *site) refuse(kind string) (relent func()) {
	s.Proxy.Inject(func(w http.ResponseWriter, request enginetest.Request, _ func(http.ResponseWriter)) bool {
		refused := strings.HasSuffix(request.URL.Path, "_bulk") && bytes.Contains(request.Body, []byte(`"malrisk.`+kind+`"`))
		if refused {
			http.Error(w, `{"error":{"type":"illegal_argument_exception"}}`, http.StatusBadRequest)
		}
		return refused
	})
	return func() { s.Proxy.Inject(nil) }
}

func TestRunsOnChangesAddUpToOneOnEverything(t *testing.T) {
	s := newSite(t)
	m := muddle{s, rand.New(rand.NewPCG(*changesSeed, 0)), time.Now().UTC().Add(-time.Hour).Truncate(time.Hour)}
	for round := range 12 {
		for range m.IntN(3) {
			m.report()
		}
		for range 1 + m.IntN(8) {
			s.send(m.event())
		}
		if round%2 == 1 {
			relent := s.refuse(pick(m, "sightings", "hosts"))
			t.Log(s.connector.RunOnce(t.Context()))
			relent()
		}
		s.run()
		s.expectSameHostsAsFiles(fmt.Sprint("round ", round))
	}
	for _, watch := range stored[document.Watch](s, "watches") {
		if watch.Malrisk.Pending {
			t.Errorf("%s is still pending", watch.Event.ID)
		}
	}
}

func TestARunReadsOnlyWhatRestsOnAChange(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	s.analyse("a", now.Add(-time.Hour), object{"detections": "QakBot"})
	s.analyse("b", now.Add(-2*time.Hour), object{"detections": "QakBot"})
	for i := range 12 {
		s.send(started(now.Add(-time.Hour), fmt.Sprint("settled", i), "b.exe", hash("b")))
	}
	s.run()
	s.send(started(now, "newcomer", "a.exe", hash("a")))
	s.Proxy.Inject(func(_ http.ResponseWriter, request enginetest.Request, forward func(http.ResponseWriter)) bool {
		// It is the cluster job that reads the samples.
		if !request.URL.Query().Has("scroll") || strings.Contains(request.URL.Path, "-samples") {
			return false
		}
		answer := httptest.NewRecorder()
		if forward(answer); strings.Contains(answer.Body.String(), "settled") {
			t.Errorf("%s read about other hosts: %s", request.URL.Path, request.Body)
		}
		return false
	})
	s.run()
	s.expect("the sample's hosts", s.sample("a").Malrisk.Hosts.Names, "newcomer")
}

func TestSightingsGoWhenTheFileProvesStockOrShared(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	step := func(name string, hosts int) {
		t.Helper()
		s.run()
		if s.expectSameHostsAsFiles(name); s.sample("a").Malrisk.Hosts.Count != hosts {
			t.Fatalf("%s: %+v, want %d hosts", name, s.sample("a").Malrisk.Hosts, hosts)
		}
	}
	s.analyse("a", now.Add(-time.Hour), dropping("QakBot", "1", "2"))
	s.send(started(now.Add(-2*day), "old0", "1.exe", hash("1")), started(now, "victim", "2.exe", hash("2")))
	step("at first", 2)
	for i := range 4 {
		s.send(started(now.Add(-day), fmt.Sprint("old", i+1), "1.exe", hash("1")))
	}
	step("on five hosts before", 1)
	s.analyse("b", now.Add(-2*time.Hour), dropping("LockBit", "2"))
	step("dropped by two families", 0)
	s.analyse("b", now.Add(-2*time.Hour), dropping("LockBit", "3"))
	step("the other report was corrected", 1)
	s.send(started(now, "victim", "a.exe", hash("a")), started(now.Add(-day), "second", "a.exe", hash("a")))
	step("the sample itself", 2)
}

func TestAFileThatAllSamplesDropDoesNotHideTheirOthers(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	var reports []enginetest.Doc
	for i := range 520 {
		reports = append(reports, enginetest.Doc{Index: s.reports, Source: object{
			"info":    object{"id": i, "version": "2.4-CAPE", "started": now.Add(-time.Hour).Format(time.DateTime)},
			"target":  object{"category": "file", "file": object{"sha256": fmt.Sprintf("a%063d", i)}},
			"dropped": []object{{"sha256": hash("1")}},
		}})
	}
	s.Put(reports...)
	s.analyse("b", now.Add(-time.Hour), object{"detections": "QakBot", "dropped": []object{{"sha256": hash("1")}, {"sha256": hash("2")}}})
	s.send(started(now, "bystander", "1.exe", hash("1")), started(now, "victim", "2.exe", hash("2")))
	s.run()
	s.expect("hosts", s.hosts(), "victim high sighting")
}

func dropping(family string, digits ...string) object {
	var dropped []object
	for _, digit := range digits {
		dropped = append(dropped, object{"sha256": hash(digit), "size": 9000})
	}
	return object{"detections": family, "dropped": dropped}
}

func TestASampleOutOfReachNoLongerSharesItsFile(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	s.connector.Now = func() time.Time { return now.Add(-20 * day) }
	s.analyse("a", now.Add(-70*day), dropping("QakBot", "1"))
	s.analyse("b", now.Add(-21*day), dropping("LockBit", "1"))
	s.send(started(now.Add(-21*day), "victim", "1.exe", hash("1")))
	s.run()
	s.expect("shared", s.hosts())
	s.connector.Now = time.Now
	s.send(started(now, "other", "2.exe", hash("2")))
	s.run()
	s.expect("alone", s.hosts(), "victim high sighting")
}

func TestAGuestsEventsAreTakenBackWhenAnotherAnalysisMayHaveMadeThem(t *testing.T) {
	s := newSite(t)
	at := time.Now().UTC().Truncate(time.Second).Add(-time.Hour)
	score := func(digit string) float64 { return *s.sample(digit).Event.RiskScore }
	s.send(started(at.Add(2*time.Minute), "win10", "vssadmin delete shadows /all", hash("1")))
	s.analyse("a", at, nil)
	s.run()
	alone := score("a")
	s.analyse("b", at.Add(time.Minute), nil)
	s.run()
	if score("a") != score("b") || score("a") >= alone {
		t.Errorf("a scored %v alone and %v beside b, which scores %v", alone, score("a"), score("b"))
	}
}
