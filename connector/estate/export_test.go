package estate

import "testing"

// SetInHand must not be called from a parallel test.
func SetInHand(t *testing.T, flows int) {
	before := inHand
	inHand = flows
	t.Cleanup(func() { inHand = before })
}
