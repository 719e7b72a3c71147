package store

import (
	"context"
	"time"

	"malrisk/mappings"
)

// Leased reports whether some process is at work on the named job.
func (s *Store) Leased(ctx context.Context, name string) (bool, error) {
	current, err := Load[claim](ctx, s, "lease:"+name)
	return time.Now().Before(current.Expires), err
}

// Absent lists the aliases that have no index.
func (s *Store) Absent(ctx context.Context) (aliases []string, err error) {
	existing, err := s.ownIndices(ctx)
	for _, index := range mappings.Indices() {
		if existing[index.Name] == nil {
			aliases = append(aliases, s.Alias(index.Name))
		}
	}
	return aliases, err
}
