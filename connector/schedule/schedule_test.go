package schedule

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowFunctionNeverOverlapsAndIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, ended, times := make(chan bool, 99), make(chan bool, 99), New()
		if err := times.Add("* * * * *", func() { started <- true; time.Sleep(150 * time.Second); ended <- true }); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 450*time.Second)
		defer cancel()
		times.Run(ctx)
		if len(started) != 3 || len(ended) != 3 {
			t.Errorf("%d started and %d ended, want those of minutes 1, 4 and 7", len(started), len(ended))
		}
	})
}

func TestFaultyExpressions(t *testing.T) {
	for _, expression := range []string{"", "hourly", "61 * * * *", "CRON_TZ=Europe/Berlin", "0 0 30 2 *"} {
		if New().Add(expression, func() {}) == nil {
			t.Errorf("%q was accepted", expression)
		}
	}
}
