package render

import (
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/label"
)

// Vote is what the antivirus engines make of a sample.
type Vote struct {
	ID       string `json:"id"`
	Family   string `json:"family"`
	Category string `json:"category"`
	Votes    int    `json:"votes"`
	Engines  int    `json:"engines"`
	MD5      string `json:"md5,omitempty"`
	SHA1     string `json:"sha1,omitempty"`
}

// NewVote returns the row for a sample's vote.
func NewVote(sample *scoring.Sample, vote label.Verdict) Vote {
	return Vote{sample.Subject(), vote.Family, vote.Category, vote.FamilyVotes, vote.Engines, sample.Target.MD5, sample.Target.SHA1}
}

// Votes lays out antivirus votes.
func Votes(votes []Vote) Results[Vote] {
	return Results[Vote]{Title: "Antivirus vote", Rows: votes, Columns: []Column[Vote]{
		{Name: "id", Value: func(v Vote) any { return v.ID }},
		{Name: "family", Value: func(v Vote) any { return v.Family }},
		{Name: "category", Value: func(v Vote) any { return v.Category }},
		{Name: "votes", Value: func(v Vote) any { return v.Votes }},
		{Name: "engines", Value: func(v Vote) any { return v.Engines }},
	}}
}

// Guess is what the classifier makes of a sample.
type Guess struct {
	ID         string               `json:"id"`
	Label      string               `json:"label"`
	Confidence float64              `json:"confidence"`
	Abstained  bool                 `json:"abstained"`
	Reason     string               `json:"reason,omitempty"`
	DecidedBy  []classify.Influence `json:"decided_by,omitempty"`
}

// NewGuess returns the row for a sample's prediction.
func NewGuess(id string, p classify.Prediction, decidedBy []classify.Influence) Guess {
	return Guess{id, p.Label, p.Confidence, p.Abstained, p.Reason, decidedBy}
}

// Guesses lays out the classifier's guesses, with what decided them if they are explained.
func Guesses(guesses []Guess, explained bool) Results[Guess] {
	columns := []Column[Guess]{
		{Name: "id", Value: func(g Guess) any { return g.ID }},
		{Name: "label", Value: func(g Guess) any { return g.Label }},
		{Name: "confidence", Value: func(g Guess) any { return g.Confidence }, Digits: 2},
		{Name: "abstained", Value: func(g Guess) any { return g.Abstained }},
		{Name: "reason", Value: func(g Guess) any { return g.Reason }, Wraps: true},
	}
	if explained {
		columns = append(columns, Column[Guess]{Name: "decided_by", Value: Guess.decidingNames, Wraps: true})
	}
	return Results[Guess]{Title: "Classification", Rows: guesses, Columns: columns}
}

func (g Guess) decidingNames() any {
	var names []string
	for _, influence := range g.DecidedBy {
		names = append(names, influence.Name)
	}
	return names
}
