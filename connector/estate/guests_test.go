package estate_test

import (
	"testing"
	"time"
)

// ranOn gives a report another guest than win10.
func ranOn(name string, at time.Time, report object) object {
	report["info"] = object{
		"id": 1, "version": "2.4-CAPE", "machine": object{"name": name},
		"started": at.Format(time.DateTime), "ended": at.Add(4 * time.Minute).Format(time.DateTime),
	}
	return report
}

func TestAGuestThatNoReportNamesAnyMoreIsAHost(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	at := now.Add(-time.Hour)
	s.analyse("a", at, ranOn("desk", at, dropping("QakBot")))
	s.analyse("b", at, nil)
	s.analyse("c", at.Add(-day), nil)
	s.send(started(now, "desk", "a.exe", hash("a")), started(now, "win10", "a.exe", hash("a")))
	s.run()
	s.expect("both guests", s.hosts())
	s.analyse("a", at, ranOn("win11", at, dropping("QakBot")))
	s.analyse("b", at, ranOn("win11", at, object{}))
	s.run()
	s.expectSameHostsAsFiles("corrected")
	s.expect("an earlier report still names the other", s.hosts(), "desk high sighting")
}
