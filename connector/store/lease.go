package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"malrisk/connector/elastic"
)

const (
	// leaseLife is how long after its holder's death a job stays locked.
	leaseLife    = 30 * time.Second
	renewEvery   = leaseLife / 6
	pollForLease = 250 * time.Millisecond
)

type claim struct {
	Holder  string    `json:"holder,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// lease is one holder's turn at a job.
type lease struct {
	store       *Store
	key, holder string
}

var errLeaseLost = errors.New("its lease ran out, and another connector may have taken over")

// WithLease runs work while no other process holds the named lease, waiting for it if need be.
// The context of work ends if the lease is lost.
func (s *Store) WithLease(ctx context.Context, name string, work func(context.Context) error) error {
	l := &lease{s, "lease:" + name, rand.Text()}
	// Also after a failure to acquire it: the claim may have landed with its answer lost.
	defer l.release(ctx)
	if err := l.acquire(ctx); err != nil {
		return fmt.Errorf("taking the lease: %w", err)
	}
	held, cancel := context.WithCancelCause(ctx)
	renewing := make(chan struct{})
	go func() { defer close(renewing); cancel(l.renew(held)) }()
	err := work(held)
	if cause := context.Cause(held); err != nil && errors.Is(cause, errLeaseLost) {
		err = cause
	}
	cancel(nil)
	<-renewing
	return err
}

func (l *lease) acquire(ctx context.Context) error {
	for pause := pollForLease; ; pause = min(2*pause, renewEvery/2) {
		if taken, err := l.set(ctx, claim{l.holder, time.Now().Add(leaseLife)}, true); taken || err != nil {
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (l *lease) renew(ctx context.Context) error {
	for expires := time.Now().Add(leaseLife); sleep(ctx, renewEvery) == nil; {
		attempt, cancel := context.WithDeadline(ctx, expires)
		next := time.Now().Add(leaseLife)
		held, err := l.set(attempt, claim{l.holder, next}, false)
		cancel()
		if held {
			expires = next
		} else if err == nil || !time.Now().Before(expires) {
			return errLeaseLost
		}
	}
	return nil
}

// release is a courtesy: a lease that is left behind expires.
func (l *lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_, _ = l.set(ctx, claim{}, false)
}

// set replaces the claim if it is this holder's or, with takeFree, has expired.
func (l *lease) set(ctx context.Context, next claim, takeFree bool) (done bool, err error) {
	for {
		current, version, err := loadVersioned[claim](ctx, l.store, l.key)
		if err != nil || current.Holder != l.holder && (!takeFree || time.Now().Before(current.Expires)) {
			return false, err
		}
		write := l.store.Writing(elastic.Index, newState(l.key, next))
		if write.If = version; version == (elastic.Version{}) {
			write.Action = elastic.Create
		}
		if landed, err := l.store.Write(ctx, []*elastic.Write{write}); landed == 1 || err != nil {
			return landed == 1, err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
