//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"malrisk/connector/demo"
	"malrisk/connector/enginetest"
	"malrisk/mappings"
)

var (
	soakRuns = flag.Int("soak.runs", 16, "how many disturbed runs the soak makes")
	soakSeed = flag.Uint64("soak.seed", 1, "the seed of the soak's data and faults")
)

// TestMain lets the test binary stand in for the program, so that it can be stopped and killed.
func TestMain(m *testing.M) {
	if os.Getenv("MALRISK_TEST_AS_PROGRAM") != "" {
		main()
	}
	os.Exit(m.Run())
}

// soak has two connectors read the same sources: one undisturbed, the other as two replicas under faults.
type soak struct {
	t                    *testing.T
	disturbed, reference *enginetest.Engine
	random               *rand.Rand
	ambushes             sync.Map
	// reports and events wait to be indexed; late holds call chunks that were kept back.
	reports []demo.Report
	indexed []demo.Report
	events  []enginetest.Doc
	late    []enginetest.Doc
}

var soakJobs = []string{"collect", "score", "traffic", "hosts", "cluster", "retrain"}

func TestSoak(t *testing.T) {
	s := newSoak(t)
	order, struck, succeeded, runs := s.random.Perm(len(faults)*len(soakJobs)), map[string]int{}, 0, 0
	for runs < *soakRuns {
		s.addData()
		s.runCleanly(s.reference)
		whole := false
		// A round that fails leaves its work to the next, which is disturbed too.
		for round := 0; round < 3 && !whole && runs < *soakRuns; round++ {
			s.restartEngineAt(runs)
			// Either replica may get the job's work, so both have the same fault in wait.
			pair := []*ambush{s.ambush(order[runs/2%len(order)], runs), s.ambush(order[runs/2%len(order)], runs)}
			successes := s.runReplicas(pair)
			whole, succeeded, runs = successes > 0, succeeded+successes, runs+2
			for _, a := range pair {
				struck[a.name] += min(1, a.struck)
				struck["in "+a.job] += min(1, a.struck)
			}
		}
		if s.disturbed.AwaitHealth(); !whole {
			s.runCleanly(s.disturbed)
		}
		if s.compare(); t.Failed() {
			t.Fatalf("after %d runs; a disturbed run reported success: %t", runs, whole)
		}
	}
	t.Logf("%d runs, of which %d succeeded; faults that struck: %v", runs, succeeded, struck)
}

func newSoak(t *testing.T) *soak {
	engine := enginetest.New(t)
	reference := *engine
	reference.Name += "-reference"
	s := &soak{t: t, disturbed: engine, reference: &reference, random: rand.New(rand.NewPCG(*soakSeed, 0))}
	engine.Proxy.Inject(func(w http.ResponseWriter, request enginetest.Request, forward func(http.ResponseWriter)) bool {
		a, found := s.ambushes.Load(request.Header.Get("Authorization"))
		return found && a.(*ambush).handle(w, request, forward)
	})
	// History ends well clear of the age at which findings turn silent.
	end := time.Now().Add(-48 * time.Hour)
	span := demo.Span{From: end.AddDate(0, 0, -15), To: end, Reports: 60 + *soakRuns, Seed: *soakSeed}
	s.reports = slices.Collect(demo.Reports(span))
	s.random.Shuffle(len(s.reports), func(i, j int) { s.reports[i], s.reports[j] = s.reports[j], s.reports[i] })
	risky := slices.DeleteFunc(slices.Clone(s.reports[:70]), func(report demo.Report) bool { return len(report.Servers) == 0 })
	fields := enginetest.Object{}
	for name, kind := range demo.EventFields {
		fields[name] = enginetest.Object{"type": kind}
	}
	engine.Do("PUT", engine.Name+"-events", enginetest.Object{"mappings": enginetest.Object{"dynamic": false, "properties": fields}})
	for event := range demo.Events(span, demo.Incidents{Ran: risky[len(risky)-1], Called: risky[0]}) {
		s.events = append(s.events, enginetest.Doc{Index: engine.Name + "-events", Source: event})
	}
	s.random.Shuffle(len(s.events), func(i, j int) { s.events[i], s.events[j] = s.events[j], s.events[i] })
	return s
}

// addData indexes most of the history at first, and then a few late reports, chunks and events
// and a reprocessed report.
func (s *soak) addData() {
	reports, events := min(len(s.reports), 2), min(len(s.events), 5)
	if s.indexed == nil {
		reports, events = 60, len(s.events)-5**soakRuns/2
	}
	index, calls := s.disturbed.SourceIndex("all", 2), s.disturbed.SourceIndex("calls", 1)
	docs := slices.Concat(s.late, s.events[:events])
	s.late, s.events, s.indexed, s.reports = nil, s.events[events:], append(s.indexed, s.reports[:reports]...), s.reports[reports:]
	again := s.disturbed.ParseReport(s.indexed[s.random.IntN(len(s.indexed))].JSON)
	again["signatures"] = []enginetest.Object{{"name": []string{"wiper_zeroedbytes", "has_pdb", "injection_runpe"}[s.random.IntN(3)]}}
	for _, report := range s.indexed[len(s.indexed)-reports:] {
		parts := s.disturbed.ParseReport(report.JSON).AsCAPE(index, calls)
		parts[len(parts)-1].ID = strconv.Itoa(report.Task)
		// A chunk comes a round late, or never.
		if chance := s.random.IntN(6); chance < 2 && len(parts) > 1 {
			s.late, parts = append(s.late, parts[:chance]...), parts[1:]
		}
		docs = append(docs, parts...)
	}
	s.disturbed.Put(append(docs, enginetest.Doc{Index: index, ID: fmt.Sprint(again.Section("info")["id"]), Source: again})...)
}

func (s *soak) ambush(combination, runs int) *ambush {
	a := &ambush{fault: faults[combination%len(faults)], job: soakJobs[combination/len(faults)], spared: s.random.IntN(2)}
	if a.applies(enginetest.Request{URL: new(url.URL)}) {
		a.spared = s.random.IntN(8)
	}
	// Only the first runs have models to learn.
	if runs == 0 {
		a.job = "retrain"
	}
	return a
}

func (s *soak) command(site *enginetest.Engine, key string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), os.Args[0], "run", "--once")
	command.Env = []string{
		"MALRISK_TEST_AS_PROGRAM=1", "MALRISK_ELASTICSEARCH_URL=" + site.Proxy.URL, "MALRISK_ELASTICSEARCH_API_KEY=" + key,
		"MALRISK_INDEX_PREFIX=" + site.Prefix(), "MALRISK_LEARNING_CLASSIFIER=svm",
		"MALRISK_REPORTS_INDICES=" + s.disturbed.Name + "-cuckoo-*", "MALRISK_EVENTS_INDICES=" + s.disturbed.Name + "-events",
	}
	return command
}

func (s *soak) runCleanly(site *enginetest.Engine) {
	if output, err := s.command(site, "clean").CombinedOutput(); err != nil {
		s.t.Fatalf("an undisturbed run: %v\n%s", err, output)
	}
}

func (s *soak) runReplicas(ambushes []*ambush) (successes int) {
	var commands []*exec.Cmd
	for _, a := range ambushes {
		key := strconv.FormatUint(s.random.Uint64(), 36)
		command := s.command(s.disturbed, key)
		command.Env = append(command.Env, "MALRISK_SCHEDULE_LEASE="+soakLease.String(), "MALRISK_ELASTICSEARCH_TIMEOUT="+soakTimeout.String())
		command.Stderr = &bytes.Buffer{}
		a.guard.Lock()
		s.ambushes.Store("APIKey "+key, a)
		if err := command.Start(); err != nil {
			s.t.Fatal(err)
		}
		a.process, commands = command.Process, append(commands, command)
		a.guard.Unlock()
	}
	for i, command := range commands {
		err := command.Wait()
		if err == nil {
			successes++
		} else if code := command.ProcessState.ExitCode(); code != exitFailure && code != -1 {
			s.t.Errorf("a crash: %v\n%s", err, command.Stderr)
		}
		ambushes[i].guard.Lock()
		s.t.Logf("%s in %s, struck %d times: %v", ambushes[i].name, ambushes[i].job, ambushes[i].struck, err)
		ambushes[i].guard.Unlock()
	}
	return successes
}

// restartEngineAt kills the engine during every fiftieth run, if scripts/with-engine will start it again.
func (s *soak) restartEngineAt(runs int) {
	pidFile := os.Getenv("MALRISK_TEST_ENGINE_PID_FILE")
	if pidFile == "" || runs%50 != 10 {
		return
	}
	time.AfterFunc(time.Duration(200+s.random.IntN(500))*time.Millisecond, func() {
		content, _ := os.ReadFile(pidFile)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(content))); err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil {
			s.t.Log("the engine was killed")
		}
	})
}

func (s *soak) compare() {
	for _, index := range mappings.Indices() {
		if index.Name == "runs" || index.Name == "state" {
			continue
		}
		want, got := contentOf(s.reference, index.Name), contentOf(s.disturbed, index.Name)
		if diff := cmp.Diff(want, got); diff != "" {
			s.t.Errorf("%s differs:\n%.4000s", index.Name, diff)
		}
	}
}

// contentOf returns a kind's documents by id, without the times of their writing.
func contentOf(site *enginetest.Engine, kind string) map[string]string {
	docs := map[string]string{}
	for _, stored := range enginetest.Read[enginetest.Object](site, kind) {
		delete(stored.Source["event"].(enginetest.Object), "ingested")
		if info := stored.Source["malrisk"].(enginetest.Object); kind == "receipts" {
			delete(stored.Source, "@timestamp")
			if awaiting, set := info["awaiting"].(enginetest.Object); set {
				delete(awaiting, "until")
			}
		}
		content, _ := json.MarshalIndent(stored.Source, "", " ")
		docs[stored.ID] += string(content)
	}
	return docs
}
