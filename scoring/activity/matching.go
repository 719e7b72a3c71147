package activity

import "malrisk/scoring"

// Matching returns the ids of the event rules that an event counts toward, and records nothing.
// It lets one matcher sift the events of a whole estate.
func (m *Matcher) Matching(event *scoring.Event) (ids []string) {
	for _, rule := range m.passing(event) {
		if rule.fieldsPass(event) {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
