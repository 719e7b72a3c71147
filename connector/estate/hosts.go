package estate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

// The hosts job keeps each step's outcome in an index, and does again only what rests on a change:
//
//	events ─▶ journals ──────────────────┐
//	       └▶ traces ─┬─▶ sightings ─────┼─▶ hosts, findings
//	watches ──────────┘       │     anomalies
//	                          └─▶ the hosts in samples' results
//
// What has changed is always stored, so the run after a failure finds it too: a watch is marked
// pending, a window's count differs from its ledger's, a day's anomalies have another fingerprint,
// and the job's own documents were written since hostsState.Unfinished.

const hostsKey = "checkpoint:hosts"

// hostsState is what one run of the hosts job leaves to the next.
type hostsState struct {
	Ran time.Time `json:"ran,omitzero"`
	// Unfinished is when the first run began that has not been followed by a whole one.
	Unfinished time.Time `json:"unfinished,omitzero"`
	// Basis is a hash of the rules and settings. Under any other, everything is done again.
	Basis string `json:"basis,omitempty"`
	// From is the first day that was scored.
	From time.Time `json:"from,omitzero"`
	// Anomalies has a fingerprint of each day's anomalous windows and detections.
	Anomalies map[int64]string `json:"anomalies,omitempty"`
	// Guests has the start of each guest's last analysis.
	Guests map[string]time.Time `json:"guests,omitempty"`
	Relays host.Relays          `json:"relays,omitempty"`
	// Size is the number of hosts, counted no further than one above host.SmallEstate.
	Size int `json:"size,omitempty"`
	// Stock has the dropped hashes and indicators that proved to be widespread.
	Stock map[string]bool `json:"stock,omitempty"`
}

// hostsRun is one run of the hosts job.
type hostsRun struct {
	*Jobs
	tally   *job.Tally
	cluster *cluster
	rescore Rescore
	// last is the state as the run found it, and next as it will leave it.
	last, next hostsState
	// horizon is where events are looked for, and scored the days that get results.
	horizon, scored span
	// afresh takes everything as changed.
	afresh           bool
	events, contacts *ledger
	// watches are those that changed, or that have passed out of reach.
	watches []store.Stored[document.Watch]
	// commonplace are the keys that have proved to be shared by too many samples.
	commonplace map[string]bool
	// recast are the hosts that have become, or ceased to be, guests or relays.
	recast []string
	// rebound are the days on which an address may now be another host's.
	rebound daySet
}

// Rescore scores analyses again, with what their watches now say was found, and stores those watches.
type Rescore func(context.Context, []*document.Watch) error

// Hosts reads new host events, joins them to the samples, and scores the hosts' days that changed.
func (j *Jobs) Hosts(ctx context.Context, tally *job.Tally, rescore Rescore) error {
	c, err := j.openCluster(ctx)
	if c == nil {
		return err
	}
	defer c.report(tally)
	r := &hostsRun{Jobs: j, tally: tally, cluster: c, rescore: rescore, commonplace: map[string]bool{}, rebound: daySet{}}
	if err := inTurn(ctx, r.findWindows, r.loadState, r.findWatches, r.findAnomalies, r.findRelays); err != nil || r.isIdle() {
		return err
	}
	return inTurn(ctx,
		r.begin,
		// First, since a guest's events may raise a sample to the level at which its contacts count.
		r.witness, r.reopenStock, r.collectEvents, r.collectContacts,
		r.findRelays, r.findGuests, r.findRebound, r.reopenRecastStock, r.countHosts,
		r.join, r.scoreDays, r.keepSpreads, r.finish,
	)
}

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *hostsRun) findWindows(ctx context.Context) (err error) {
	events, err := r.Jobs.horizon(ctx, r.cluster, hostQuery)
	flows, flowsErr := r.Jobs.horizon(ctx, r.cluster, flowQuery)
	if err := cmp.Or(err, flowsErr); err != nil {
		return err
	}
	if r.horizon = events; flows.from.Before(events.from) {
		r.horizon = flows
	}
	r.scored = span{from: dayOf(r.horizon.from), to: dayOf(r.horizon.to.Add(-1)).Add(day)}
	if !r.backfilling() {
		// Traces outlive a short history, and a new sample reaches back to them.
		r.scored.from = dayOf(r.horizon.from.Add(min(0, r.Settings.Events.History-host.Reach)))
	}
	if r.events, err = r.openLedger(ctx, r.cluster, "events", events, hostQuery); err != nil {
		return err
	}
	r.contacts, err = r.openLedger(ctx, r.cluster, "contacts", r.horizon, anyExists(contactFields))
	return err
}

// watched is when the analyses started that can be evidence on a scored day.
func (r *hostsRun) watched() span { return r.scored.reach() }

// traced is when those analyses' hosts may have met them.
func (r *hostsRun) traced() span { return r.watched().reach() }

func (r *hostsRun) loadState(ctx context.Context) (err error) {
	r.last, err = store.Load[hostsState](ctx, r.Store, hostsKey)
	basis := scoring.ID(fmt.Sprint(r.Rules.Version(), r.Settings.Estate, r.Settings.Events, r.Settings.Findings))
	r.next = hostsState{Ran: r.Now().UTC(), Basis: basis, From: r.scored.from, Guests: map[string]time.Time{}, Stock: map[string]bool{}}
	r.afresh = r.backfilling() || basis != r.last.Basis || r.scored.from.Before(r.last.From)
	if !r.afresh {
		maps.Copy(r.next.Guests, r.last.Guests)
	}
	if !r.backfilling() {
		maps.Copy(r.next.Stock, r.last.Stock)
	}
	return cmp.Or(err, r.Store.Refresh(ctx, "watches", "traffic", "detections"))
}

// isIdle is false once a day, so that Ran tells a quiet estate from a connector that was down.
func (r *hostsRun) isIdle() bool {
	return !r.afresh && r.last.Unfinished.IsZero() && len(r.events.stale)+len(r.contacts.stale)+len(r.watches) == 0 &&
		maps.Equal(r.last.Anomalies, r.next.Anomalies) && maps.Equal(r.last.Relays, r.next.Relays) &&
		r.last.From.Equal(r.next.From) && dayOf(r.last.Ran).Equal(dayOf(r.next.Ran))
}

// begin stores what the next run needs if this one fails. A backfill sees other samples than a
// live run does, so it too leaves the next to start afresh.
func (r *hostsRun) begin(ctx context.Context) error {
	// The clock is the one that stamps the writes.
	if now := time.Now().UTC().Truncate(time.Millisecond); r.last.Unfinished.IsZero() || now.Before(r.last.Unfinished) {
		r.last.Unfinished = now
	}
	if r.afresh {
		r.last.Basis = ""
	}
	return cmp.Or(store.Save(ctx, r.Store, hostsKey, r.last), r.Store.Refresh(ctx, "journals", "traces", "sightings", "hosts"))
}

// changed matches the job's own documents that have been written since the last whole run, and any others given.
func (r *hostsRun) changed(others ...elastic.Object) elastic.Object {
	if r.afresh {
		return elastic.All()
	}
	return elastic.Any(append(slices.Clip(others), elastic.Range("event.ingested", elastic.Object{"gte": r.last.Unfinished}))...)
}

// finish saves the state before it settles the watches, from which some of that was learnt.
func (r *hostsRun) finish(ctx context.Context) error {
	// Some withdrawn sightings may be of samples that a backfill does not see.
	if r.backfilling() {
		return nil
	}
	if err := r.Store.DeleteOthers(ctx, "sightings", withdrawn, nil); err != nil {
		return err
	}
	if err := store.Save(ctx, r.Store, hostsKey, r.next); err != nil {
		return err
	}
	return r.settleWatches(ctx)
}
