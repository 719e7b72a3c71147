package estate_test

import (
	"fmt"
	"testing"
	"time"

	"malrisk/connector/enginetest"
)

func onGuest(id int, at time.Time, machine object) object {
	return object{"id": id, "version": "2.4-CAPE", "started": at.Format(time.DateTime), "machine": machine}
}

// A sample can set the ComputerName that its report gives.
func TestAGuestNamedLikeAnAddressDoesNotStopTheJob(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	s.analyse("a", now.Add(-time.Hour), object{"detections": "QakBot", "info": onGuest(1, now.Add(-time.Hour), object{"name": "2a00::1%a/b"})})
	s.send(started(now, "victim", "a.exe", hash("a")))
	s.run()
	s.expect("hosts", s.hosts(), "victim high sighting")
}

func TestManyGuestsStayWithinTheLimitOnClauses(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	var reports []enginetest.Doc
	for i := range 100 {
		reports = append(reports, enginetest.Doc{Index: s.reports, Source: object{
			"info":     onGuest(i, now.Add(-time.Duration(i+10)*time.Minute), object{"name": fmt.Sprint("vm", i)}),
			"target":   object{"category": "file", "file": object{"sha256": fmt.Sprintf("a%063d", i)}},
			"behavior": object{"processes": []object{{"process_id": 1, "environ": object{"ComputerName": fmt.Sprint("PC", i)}}}},
		}})
	}
	s.Put(reports...)
	// A dynamic mapping gives each field two forms.
	s.events = s.Name + "-beats-2"
	s.send(started(now, "desk", "a.exe", hash("a")), object{"@timestamp": now, "host.hostname": "desk"})
	s.run()
}
