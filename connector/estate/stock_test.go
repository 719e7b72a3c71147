package estate_test

import (
	"fmt"
	"testing"
	"time"
)

func TestAnEarlierAnalysisShowsThatStockWasAnOutbreak(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	report := dropping("QakBot", "1")
	report["network"] = object{"hosts": []string{"45.33.1.1"}}
	contact := func(at time.Time, i int) object {
		return object{"@timestamp": at, "source.ip": fmt.Sprint("10.0.0.", i+1), "destination.ip": "45.33.1.1", "destination.port": 443}
	}
	var events []any
	for i := range 20 {
		events = append(events, started(now.Add(-day), fmt.Sprint("desk", i), "1.exe", hash("1")), contact(now.Add(-day), i))
	}
	s.send(events...)
	s.analyse("a", now.Add(-time.Hour), report)
	s.run()
	s.send(contact(now, 20))
	s.run()
	s.expect("stock", s.hosts())
	s.analyse("b", now.Add(-2*day), report)
	s.run()
	s.expectSameHostsAsFiles("the earlier analysis")
}

func TestHalfOfASmallEstateIsNotHalfOfItLater(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	s.analyse("a", now.Add(-time.Hour), dropping("QakBot", "1"))
	for i := range 3 {
		s.send(started(now.Add(-day), fmt.Sprint("first", i), "1.exe", hash("1")))
	}
	s.run()
	s.expect("stock", s.hosts())
	for i := range 4 {
		s.send(started(now.Add(-day), fmt.Sprint("late", i), "2.exe", hash("2")))
	}
	s.run()
	s.expectSameHostsAsFiles("seven hosts")
}

func TestGuestsDoNotMakeStock(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	report := dropping("QakBot", "1")
	report["network"] = object{"hosts": []string{"45.33.1.1"}}
	contact := func(at time.Time, name string) object {
		return object{"@timestamp": at, "host.name": name, "process.executable": "x.exe", "destination.ip": "45.33.1.1"}
	}
	events := []any{started(now, "victim", "1.exe", hash("1"))}
	for i := range 20 {
		events = append(events, contact(now.Add(-day), fmt.Sprint("win", 10+i)))
		if i < 5 {
			events = append(events, started(now.Add(-day), fmt.Sprint("win", 10+i), "1.exe", hash("1")))
		}
	}
	s.send(events...)
	s.analyse("a", now.Add(-time.Hour), ranOn("other", now.Add(-time.Hour), report))
	s.run()
	s.send(object{"@timestamp": now, "source.ip": "10.0.0.1", "destination.ip": "45.33.1.1"})
	s.run()
	s.expect("stock", s.hosts())
	s.analyse("b", now.Add(-2*time.Hour), nil)
	s.run()
	s.expectSameHostsAsFiles("one was a guest")
}
