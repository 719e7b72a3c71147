package connector

import (
	"context"
	"maps"
	"slices"
	"time"

	"malrisk/connector/elastic"
	"malrisk/connector/job"
)

// retainedWith gives, for each retention setting, the working indices that go with its own.
var retainedWith = map[string][]string{
	"samples": {"watches"}, "hosts": {"journals", "traces", "sightings"}, "traffic": {"baselines", "detections"}, "clusters": {"members"},
}

// workingDays outlasts the 30 days of a sighting and a monthly baseline, however short the retention.
const workingDays = 62

func (c *Connector) retentionJobs() []job.Job {
	if !c.settings.Retention.IsSet() {
		return nil
	}
	return []job.Job{{Name: "retain", Run: c.retain}}
}

// retain deletes malrisk's own data that is older than its retention.
func (c *Connector) retain(ctx context.Context, tally *job.Tally) error {
	days := map[string]int{}
	for kind, kept := range c.settings.Retention {
		if kept > 0 {
			days[kind] = kept
			for _, working := range retainedWith[kind] {
				days[working] = max(kept, workingDays)
			}
		}
	}
	// A digest that waits to be scored must be there when its turn comes.
	if waiting, err := c.waiting(ctx); err != nil {
		return err
	} else if waiting > 0 {
		delete(days, "digests")
	}
	for _, kind := range slices.Sorted(maps.Keys(days)) {
		deleted, err := c.Store.DeleteBefore(ctx, kind, c.Now().Add(-24*time.Hour*time.Duration(days[kind])))
		if tally.Written += deleted; err != nil {
			return err
		}
	}
	return nil
}

// waiting counts the analyses in the queue.
func (c *Connector) waiting(ctx context.Context) (int, error) {
	if err := c.Store.Refresh(ctx, "queue"); err != nil {
		return 0, err
	}
	return c.Store.Client.Count(ctx, []string{c.Store.Alias("queue")}, elastic.All())
}
