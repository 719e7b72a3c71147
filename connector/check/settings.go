package check

import (
	"maps"
	"slices"

	"malrisk/connector"
	"malrisk/connector/config"
	"malrisk/connector/monitor"
	"malrisk/connector/schedule"
)

func (c *checker) checkSettings(n notes) {
	if _, err := connector.NewScorer(&c.settings); err != nil {
		n.add(Failed, "bad-scoring", err.Error(), "Correct the file, or take it out of scoring.profile, scoring.rules or scoring.allowlist.")
		// The built-in judgements let the rest be checked.
		c.settings.Scoring = config.Scoring{Profile: "default"}
	}
	expressions := c.settings.Schedule.ByJob()
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		if _, err := schedule.Parse(expressions[name]); err != nil {
			n.add(Failed, "bad-schedule", "schedule."+name+": "+err.Error(), `Give five cron fields, such as "10 0 * * *", or an interval, such as "@every 1m".`)
		}
	}
	if listen := c.settings.HTTP.Listen; listen != "" {
		if _, err := monitor.Address(listen); err != nil {
			n.add(Failed, "bad-listen", "http.listen: "+err.Error(), "Give a port, such as 9464, or leave it empty.")
		}
	}
	if unknown := config.UnknownVariables(); len(unknown) > 0 {
		n.add(Note, "unknown-variable", "These variables set nothing: "+some(unknown)+".", "Check their spelling against the example settings.")
	}
	n.okIfQuiet("The profile, rules and schedules load.")
}
