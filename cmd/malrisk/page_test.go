package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"malrisk/connector/document"
	"malrisk/scoring"
)

func TestDemoPageSortsFiltersAndExplains(t *testing.T) {
	samples := decoded[[]document.Sample](t, malrisk(t, "demo", "-f", "json").want(t, 0))
	count := func(holds func(document.Sample) bool) int {
		return len(slices.DeleteFunc(slices.Clone(samples), func(s document.Sample) bool { return !holds(s) }))
	}
	got := inBrowser[map[string][]string](t, malrisk(t, "demo", "-f", "html").want(t, 0).stdout, `
		const seen = {}, status = () => texts("output").slice(0, 1), search = all("input")[0], level = all("select")[0];
		const first = name => column(name).slice(0, 1), fact = name => named("dt", name).nextSibling.textContent;
		seen.first = [...first("sample"), ...status()];
		seen.parts = [...all(".detail")[0].querySelectorAll(".part > b")].map(node => node.textContent);
		named("button", "Next").click();
		seen.next = [...first("sample"), ...status()];
		named("th button", "score").click();
		named("th button", "score").click();
		seen.lowest = first("level");
		enter(level, named("option", "critical").value);
		seen.critical = [...new Set(column("level")), ...status()];
		enter(level, "");
		enter(search, "EXE `+strings.ToUpper(samples[100].File.Hash.MD5)+`");
		seen.byHash = column("sample");
		enter(search, "inferred");
		all("tr.opens")[0].click();
		seen.inferred = [fact("Status"), String(all(".bar .inferred")[0].offsetWidth > 0)];
		const circle = all(".map circle")[0];
		circle.dispatchEvent(new Event("click"));
		seen.cluster = [circle.textContent.match(/(\d+) samples/)[1], status()[0].match(/of (\d+),/)[1]];
		enter(all(".switch")[0], "ransomware");
		seen.heaviest = texts(".switch ~ .pane:not([hidden]) tbody th").slice(0, 1);
		seen.sections = texts("h2");
		frame.width = 360;
		seen.fitsPhone = [String(page.documentElement.scrollWidth <= 360)];
		return seen;`)
	var activities []string
	for _, activity := range samples[0].Malrisk.Activities {
		activities = append(activities, activity.Name)
	}
	critical := count(func(s document.Sample) bool { return s.Malrisk.Level == scoring.Critical })
	want := map[string][]string{
		"first": {samples[0].Name(), "1 to 15 of 420"}, "parts": activities, "next": {samples[15].Name(), "16 to 30 of 420"},
		"lowest": {"unscorable"}, "critical": {"critical", fmt.Sprintf("1 to 15 of %d, filtered from 420", critical)},
		"byHash": {samples[100].Name()}, "inferred": {"inferred", "true"}, "cluster": {got["cluster"][0], got["cluster"][0]},
		"heaviest": {"data-falsification"}, "fitsPhone": {"true"},
		"sections": {
			"Levels over time", "Riskiest families", "Queue", "Hosts", "Category by activity", "Map of the clusters", "Largest clusters",
			"Weights per period", "Activities per period",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDemoTourShowsSamplesAndHosts(t *testing.T) {
	malrisk(t, "demo").want(t, 0, "420 made-up analyses", "CONTRIBUTION", "on its worst day", "sighting")
}

func TestLearnGivesEachPeriodItsModel(t *testing.T) {
	later := strings.Replace(reportOf(2, "persistence_autorun"), "2026-03-02", "2026-03-09", 1)
	folder := tempFiles(t, "a.json", reportOf(1, "ransomware_extensions"), "b.json", later)
	for flag, differ := range map[string]bool{"--learn": true, "--learn=false": false} {
		results := decoded[[]document.Sample](t, malrisk(t, "score", flag, "-f", "json", folder).want(t, 0))
		page := malrisk(t, "score", flag, "-f", "html", folder).want(t, 0, "Weights per period").stdout
		if (results[0].Malrisk.Model != results[1].Malrisk.Model) != differ || strings.Contains(page, "2026-W11") != differ {
			t.Errorf("%s: models %v and %v", flag, results[0].Malrisk.Model, results[1].Malrisk.Model)
		}
	}
}
