// Package store keeps malrisk's own documents in the cluster. It writes nowhere but under its prefix.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/overlap"
	"malrisk/mappings"
)

// Store is safe for concurrent use.
type Store struct {
	Client *elastic.Client
	Prefix string
	// LeaseLife is how long after its holder's death a job stays locked.
	LeaseLife time.Duration
}

// Alias is the name through which a kind of index is read.
func (s *Store) Alias(kind string) string { return s.Prefix + "-" + kind }

// Ref addresses a document. month, as scoring.Month gives it, counts for monthly indices only.
func (s *Store) Ref(kind, month, id string) elastic.Ref {
	partition := "all"
	for _, index := range mappings.Indices() {
		if index.Name == kind && index.Monthly {
			partition = cmp.Or(month, "undated")
		}
	}
	return elastic.Ref{Index: s.Alias(kind) + "-" + partition, ID: id}
}

// Refresh makes what was written to these kinds of index searchable.
func (s *Store) Refresh(ctx context.Context, kinds ...string) error {
	aliases := make([]string, len(kinds))
	for i, kind := range kinds {
		aliases[i] = s.Alias(kind)
	}
	return s.Client.Refresh(ctx, aliases...)
}

// Stored is a document as it was read.
type Stored[T any] struct {
	// Doc is nil when there is no such document.
	Doc *T
	elastic.Ref
	elastic.Version
}

// Get returns the documents at refs, in order, refreshed or not.
func Get[T any](ctx context.Context, s *Store, refs []elastic.Ref) ([]Stored[T], error) {
	hits, err := s.Client.Get(ctx, refs)
	if err != nil {
		return nil, err
	}
	return decodeAll[T](hits)
}

// Current returns documents as they are now. Only those that have changed since they were read,
// or that are mere addresses, are fetched.
func Current[T any](ctx context.Context, s *Store, known []Stored[T]) ([]Stored[T], error) {
	refs := make([]elastic.Ref, len(known))
	for i, stored := range known {
		refs[i] = stored.Ref
	}
	hits, err := s.Client.Versions(ctx, refs)
	if err != nil {
		return nil, err
	}
	var stale []int
	refs = nil
	for i, stored := range known {
		if stored.Doc == nil || hits[i].Version != stored.Version {
			stale, refs = append(stale, i), append(refs, stored.Ref)
		}
	}
	fresh, err := Get[T](ctx, s, refs)
	current := slices.Clone(known)
	for i, stored := range fresh {
		current[stale[i]] = stored
	}
	return current, err
}

// GetOne returns the document of an index that is not monthly.
func GetOne[T any](ctx context.Context, s *Store, kind, id string) (Stored[T], error) {
	found, err := Get[T](ctx, s, []elastic.Ref{s.Ref(kind, "", id)})
	if err != nil {
		return Stored[T]{}, err
	}
	return found[0], nil
}

// Scan passes on every document that the search body finds, a page at a time.
func Scan[T any](ctx context.Context, s *Store, kind string, body elastic.Object, take func([]Stored[T]) error) error {
	return s.Client.Scan(ctx, elastic.Search{Indices: []string{s.Alias(kind)}, Body: body}, func(hits []elastic.Hit) error {
		page, err := decodeAll[T](hits)
		if err != nil {
			return err
		}
		return take(page)
	})
}

// Search returns the first page of documents that the search body finds.
func Search[T any](ctx context.Context, s *Store, kind string, body elastic.Object) ([]*T, error) {
	page, err := s.Client.Search(ctx, elastic.Search{Indices: []string{s.Alias(kind)}, Body: body})
	if err != nil {
		return nil, err
	}
	found, err := decodeAll[T](page.Hits)
	return Docs(found), err
}

// formatField finds the version without decoding twice. Quotes inside texts are escaped, so
// report content cannot imitate it.
var formatField = regexp.MustCompile(`"format":\s*(\d+)`)

func decodeAll[T any](hits []elastic.Hit) ([]Stored[T], error) {
	docs, err := overlap.Map(hits, decode[T])
	if err != nil {
		return nil, err
	}
	return docs, nil
}

func decode[T any](hit elastic.Hit) (stored Stored[T], err error) {
	stored = Stored[T]{Ref: hit.Ref, Version: hit.Version}
	if !hit.Found {
		return stored, nil
	}
	if match := formatField.FindSubmatch(hit.Source); match != nil {
		format, _ := strconv.Atoi(string(match[1]))
		err = checkFormat(format)
	}
	stored.Doc = new(T)
	if err = cmp.Or(err, json.Unmarshal(hit.Source, stored.Doc)); err != nil {
		return stored, fmt.Errorf("%s/%s: %w", hit.Index, hit.ID, err)
	}
	return stored, nil
}

// ErrNewer marks data in a format that this build does not know.
var ErrNewer = errors.New("it was written by a newer malrisk")

func checkFormat(format int) error {
	if format > document.Format {
		return fmt.Errorf("%w, in format %d, and this one reads up to %d: upgrade it", ErrNewer, format, document.Format)
	}
	return nil
}

// Docs returns the documents that exist.
func Docs[T any](found []Stored[T]) (docs []*T) {
	for _, stored := range found {
		if stored.Doc != nil {
			docs = append(docs, stored.Doc)
		}
	}
	return docs
}
