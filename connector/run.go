package connector

import (
	"context"
	"fmt"
	"slices"

	"malrisk/connector/grouping"
	"malrisk/connector/job"
	"malrisk/connector/schedule"
)

// The jobs, by when they run. Collecting comes first in every round: a period's model is learnt
// once, and must not be learnt from half of its history.

func (c *Connector) collectingJobs() []job.Job {
	return []job.Job{{Name: "collect", Run: c.collect}}
}

func (c *Connector) retrainingJobs() []job.Job {
	return []job.Job{{Name: "retrain", Needs: []string{"collect"}, Run: c.retrain}}
}

func (c *Connector) scoringJobs() []job.Job {
	return []job.Job{{Name: "score", Needs: []string{"collect"}, Run: c.score}}
}

func (c *Connector) clusteringJobs(retraining bool) []job.Job {
	return []job.Job{c.grouper().Job(retraining)}
}

func (c *Connector) grouper() *grouping.Grouper {
	return &grouping.Grouper{Store: c.Store, Settings: c.settings, Now: c.Now}
}

// RunOnce runs every job, and so catches up on any downtime.
func (c *Connector) RunOnce(ctx context.Context) error {
	return c.round(ctx, c.collectingJobs(), c.retrainingJobs(), c.scoringJobs(), c.estateJobs(Backfill{}), c.clusteringJobs(true), c.retentionJobs())
}

func (c *Connector) round(ctx context.Context, jobs ...[]job.Job) error {
	if err := c.Store.Install(ctx); err != nil {
		return err
	}
	return c.Runner.Run(ctx, slices.Concat(jobs...)...)
}

// Serve runs every job at once and then on the schedules, until ctx ends. A failure is logged and
// tried again at the next time.
func (c *Connector) Serve(ctx context.Context) error {
	logged := func(err error) {
		if err != nil && ctx.Err() == nil {
			c.Runner.Log.Error("round failed", "cause", err.Error())
		}
	}
	times := schedule.New()
	if err := times.Add(c.settings.Schedule.Score, func() { logged(c.round(ctx, c.collectingJobs(), c.scoringJobs(), c.clusteringJobs(false))) }); err != nil {
		return fmt.Errorf("schedule.score: %w", err)
	}
	if err := times.Add(c.settings.Schedule.Retrain, func() {
		logged(c.round(ctx, c.collectingJobs(), c.retrainingJobs(), c.clusteringJobs(true), c.retentionJobs()))
	}); err != nil {
		return fmt.Errorf("schedule.retrain: %w", err)
	}
	if err := times.Add(c.settings.Schedule.Hosts, func() { logged(c.round(ctx, c.estateJobs(Backfill{}))) }); err != nil {
		return fmt.Errorf("schedule.hosts: %w", err)
	}
	c.Runner.Log.Info("started", "cluster", c.Store.Client.Address(), "score", c.settings.Schedule.Score, "retrain", c.settings.Schedule.Retrain)
	logged(c.RunOnce(ctx))
	times.Run(ctx)
	c.Runner.Log.Info("stopped")
	return nil
}
