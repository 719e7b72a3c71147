package packed

import (
	"math"
	"slices"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	want := Floats{0, -1.5, 1e-30}
	text, _ := want.MarshalText()
	var got Floats
	if err := got.UnmarshalText(text); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestRefusesDamage(t *testing.T) {
	notANumber, _ := Floats{float32(math.NaN())}.MarshalText()
	for _, text := range []string{"!", "AAAA", string(notANumber)} {
		if new(Floats).UnmarshalText([]byte(text)) == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
