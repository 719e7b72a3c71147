package connector

import (
	"context"
	"slices"
	"strings"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/grouping"
	"malrisk/connector/overlap"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/cluster"
	"malrisk/scoring/risk"
)

// Results returns the newest results for a hash, a trace's id or an analysis's id.
func (c *Connector) Results(ctx context.Context, name string) ([]*document.Sample, error) {
	matches := []elastic.Object{elastic.Term("malrisk.id", name)}
	for _, field := range []string{"event.id", "file.hash.md5", "file.hash.sha1", "file.hash.sha256"} {
		matches = append(matches, elastic.Term(field, strings.ToLower(name)))
	}
	return store.Search[document.Sample](ctx, c.Store, "samples", elastic.Object{
		"size": 5, "query": elastic.Any(matches...), "sort": []elastic.Object{{"@timestamp": elastic.Object{"order": "desc"}}},
	})
}

// Explain returns the Results of a name, with the classifier's reasons and their neighbours.
func (c *Connector) Explain(ctx context.Context, name string) ([]*document.Explanation, error) {
	results, err := c.Results(ctx, name)
	explanations := make([]*document.Explanation, len(results))
	for i := 0; i < len(results) && err == nil; i++ {
		explanations[i], err = c.explainStored(ctx, results[i])
	}
	return explanations, err
}

func (c *Connector) explainStored(ctx context.Context, result *document.Sample) (*document.Explanation, error) {
	digests, err := store.Search[document.Digest](ctx, c.Store, "digests", elastic.Object{"size": 1, "query": elastic.Term("event.id", result.Event.ID)})
	if len(digests) == 0 {
		return &document.Explanation{Sample: result}, err
	}
	sample, err := digests[0].Unpack()
	if err != nil {
		return nil, err
	}
	model, err := c.Model(ctx, result.Malrisk.Model.ID)
	if err != nil {
		return nil, err
	}
	explanation := NewExplanation(result, sample, model)
	return explanation, c.grouper().Explain(ctx, explanation, cluster.NewItem(sample, c.settings.Clusters))
}

// NewExplanation adds the calls that decided the classifier's guess, which cost too much to work
// out for every result.
func NewExplanation(result *document.Sample, sample *scoring.Sample, model *risk.Model) *document.Explanation {
	explanation := &document.Explanation{Sample: result}
	if guess := result.Malrisk.Classifier; guess.Label != "" && !guess.Abstained {
		const callsShown = 8
		explanation.DecidingCalls = model.Classifier.Explain(new(classify.NewExample(sample, "")), callsShown)
	}
	return explanation
}

// Unplaced is the explanation of a sample from a file, before its neighbours are known.
type Unplaced struct {
	explanation *document.Explanation
	item        cluster.Item
}

// ExplainFile scores and explains a sample from a file.
func (s *Scorer) ExplainFile(sample *scoring.Sample, source document.Source, model *risk.Model, settings cluster.Settings) Unplaced {
	result := s.Result(sample, source, model)
	return Unplaced{NewExplanation(result, sample, model), result.Item(sample, settings)}
}

// MaxCompared bounds the search for neighbours among files, which compares each pair.
const MaxCompared = 500

// Place ranks explanations, and gives the first MaxCompared their neighbours among one another.
func Place(unplaced []Unplaced, settings cluster.Settings) ([]*document.Explanation, error) {
	slices.SortStableFunc(unplaced, func(a, b Unplaced) int { return document.ByRisk(a.explanation.Sample, b.explanation.Sample) })
	explanations, items := make([]*document.Explanation, len(unplaced)), make([]cluster.Item, len(unplaced))
	for i, one := range unplaced {
		explanations[i], items[i] = one.explanation, one.item
	}
	items = items[:min(len(items), MaxCompared)]
	return explanations, overlap.Each(len(items), func(i int) (err error) {
		explanations[i].Neighbors, err = grouping.Nearest(items[i], items, settings)
		return err
	})
}
