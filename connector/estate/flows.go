package estate

import (
	"cmp"
	"context"
	"maps"
	"time"

	"malrisk/connector/beats"
	"malrisk/connector/document"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/intrusion"
	"malrisk/scoring/traffic"
)

// DetectsFlows reports whether the user has given the flow detector a model, or flows to learn from.
func (j *Jobs) DetectsFlows() bool { return j.Settings.Flows.Model != "" || j.learnsFlows() }

func (j *Jobs) learnsFlows() bool {
	return len(j.Settings.Flows.Train) > 0 || j.Settings.Flows.Query != ""
}

// flowsRun is one run of the flows job.
type flowsRun struct {
	*Jobs
	tally *job.Tally
	// cluster is nil when there is no index of events.
	cluster *cluster
	model   *intrusion.Model
}

// Flows trains the flow detector when that is due, and judges each window that has flows it has not seen.
func (j *Jobs) Flows(ctx context.Context, tally *job.Tally) (err error) {
	r := &flowsRun{Jobs: j, tally: tally}
	if r.cluster, err = j.openCluster(ctx); err != nil {
		return err
	}
	note, err := r.chooseModel(ctx)
	if err == nil && r.model != nil && r.cluster != nil {
		err = r.judgeStale(ctx)
	}
	if r.cluster != nil {
		r.cluster.report(tally)
	}
	tally.Note = note
	return err
}

func (r *flowsRun) judgeStale(ctx context.Context) error {
	c := r.cluster
	fields, err := c.client.Fields(ctx, c.indices, beats.DetectorFields)
	if err != nil {
		return err
	}
	maps.Copy(c.fields, fields)
	horizon, err := r.horizon(ctx, c, flowQuery)
	if err != nil {
		return err
	}
	ledger, err := r.openLedger(ctx, c, "flows", horizon, flowQuery)
	if err != nil || len(ledger.stale) == 0 {
		return err
	}
	err = ledger.each(ctx, r.tally, func(chunk span) error { return r.judge(ctx, chunk) })
	return cmp.Or(err, r.Store.Refresh(ctx, "detections"))
}

func (r *flowsRun) judge(ctx context.Context, chunk span) error {
	shares, err := r.cluster.sharesOf(ctx, chunk, r.Settings.Estate.Scope().Ranges())
	if err != nil {
		return err
	}
	var docs []*document.Detection
	for _, part := range shares {
		found, err := r.detect(ctx, part)
		if err != nil {
			return err
		}
		docs = append(docs, found...)
	}
	r.tally.Saw(chunk.to.Add(-traffic.Length))
	return r.replaceDetections(ctx, chunk, docs)
}

// detect takes each window alone, so that its verdicts don't depend on which others are read with it.
func (r *flowsRun) detect(ctx context.Context, part share) (docs []*document.Detection, err error) {
	windows, scope := map[int64]*intrusion.Set{}, r.Settings.Estate.Scope()
	err = r.cluster.readFlowFields(ctx, part.span, part.flows, beats.DetectorFields, nil, func(f *scoring.Flow) {
		if start := f.Time.Truncate(traffic.Length).Unix(); scope.Contains(f.Source.Addr) && part.has(f.Source.Addr) {
			if windows[start] == nil {
				windows[start] = &intrusion.Set{}
			}
			windows[start].Add(f)
		}
	})
	if err != nil {
		return nil, err
	}
	for start, window := range windows {
		detections, err := r.model.Detect(window)
		if err != nil {
			return nil, err
		}
		for _, detection := range detections {
			docs = append(docs, document.NewDetection(&detection, time.Unix(start, 0), r.model))
		}
	}
	return docs, nil
}

// replaceDetections also deletes those that more flows, or a backfill's better model, no longer bear out.
func (r *flowsRun) replaceDetections(ctx context.Context, chunk span, docs []*document.Detection) error {
	written, err := store.UpdateDocs(ctx, r.Store, docs, store.Always[document.Detection])
	if r.tally.Written += written; err != nil {
		return err
	}
	current := map[string]bool{}
	for _, doc := range docs {
		current[doc.Event.ID] = true
	}
	return r.Store.DeleteOthers(ctx, "detections", chunk.query(), current)
}
