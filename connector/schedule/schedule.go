// Package schedule runs functions on cron schedules.
package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule holds functions with their times. A function never overlaps itself: a time that comes
// while it is still running is passed over.
type Schedule struct{ cron *cron.Cron }

// New returns an empty schedule in UTC, which has no daylight saving to skip or repeat a time.
func New() *Schedule {
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	return &Schedule{cron.New(cron.WithLocation(time.UTC), cron.WithParser(parser), cron.WithChain(cron.SkipIfStillRunning(cron.DiscardLogger)))}
}

// Add runs a function at the times of a cron expression, whose seconds are optional.
func (s *Schedule) Add(expression string, run func()) (err error) {
	// The parser panics on a zone with nothing after it.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%q is not a cron expression", expression)
		}
	}()
	id, err := s.cron.AddFunc(expression, run)
	if err != nil {
		return fmt.Errorf("%q is not a cron expression: %w", expression, err)
	}
	if s.cron.Entry(id).Schedule.Next(time.Now()).IsZero() {
		return fmt.Errorf("%q never comes", expression)
	}
	return nil
}

// Run keeps the schedule until ctx ends, and then waits for what is running.
func (s *Schedule) Run(ctx context.Context) {
	s.cron.Start()
	<-ctx.Done()
	<-s.cron.Stop().Done()
}
