package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"malrisk/connector/elastic"
	"malrisk/connector/overlap"
	"malrisk/scoring"
)

// Entry is one version of a report document.
type Entry struct {
	elastic.Ref
	// Key is the same for each version of the document, and Version differs.
	Key, Version string
}

// listPage bounds how many reports are in hand at a time.
const listPage = 200

// List passes on, oldest first, the reports that were written after a mark. It returns the mark of
// what it listed, which is safe to keep even if another copy of the shard answered than the one that
// Shards saw. The next page is listed while take runs.
func (s *Source) List(ctx context.Context, shard Shard, after Mark, take func([]Entry) error) (mark Mark, err error) {
	err = overlap.Pipe(ctx, func(ctx context.Context, emit func([]Entry) error) (err error) {
		mark, err = s.list(ctx, shard, after, emit)
		return err
	}, take)
	return mark, err
}

func (s *Source) list(ctx context.Context, shard Shard, mark Mark, take func([]Entry) error) (Mark, error) {
	// Each page is a search of its own: reading a page's reports can outlast a scroll.
	for {
		hits, err := s.pageAfter(ctx, shard, mark.Max)
		if err != nil || len(hits) == 0 {
			return mark, err
		}
		entries := make([]Entry, len(hits))
		for i, hit := range hits {
			entries[i] = Entry{hit.Ref, scoring.ID(s.uuids[shard.Index], hit.ID, hit.Routing), fmt.Sprintf("%d/%d", hit.PrimaryTerm, hit.SeqNo)}
			mark = Mark{mark.Count + 1, mark.Sum + hit.SeqNo, hit.SeqNo}
		}
		if err := take(entries); err != nil || mark.Max == shard.Mark.Max {
			return mark, err
		}
	}
}

// pageAfter asks for the second report apart from the others. When all of a search's hits are
// neighbours on disk, the engine unpacks each one whole, even to give only its id.
func (s *Source) pageAfter(ctx context.Context, shard Shard, after int64) (hits []elastic.Hit, err error) {
	second := elastic.Term("_seq_no", after+2)
	for _, part := range []elastic.Object{second, elastic.Not(second)} {
		page, err := s.client.Search(ctx, elastic.Search{Indices: []string{shard.Index}, Preference: s.preference(shard.number), Body: elastic.Object{
			"size": listPage, "_source": false, "seq_no_primary_term": true, "track_total_hits": false, "sort": []string{"_seq_no"},
			"query": elastic.All(Reports(), part, elastic.Range("_seq_no", elastic.Object{"gt": after, "lte": shard.Mark.Max})),
		}})
		if err != nil {
			return nil, err
		}
		hits = append(hits, page.Hits...)
	}
	slices.SortFunc(hits, func(a, b elastic.Hit) int { return cmp.Compare(a.SeqNo, b.SeqNo) })
	return hits, nil
}
