package estate_test

import (
	"testing"
	"time"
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
