package config

import (
	"math"
	"testing"
)

// FuzzValues requires that no spelling, by overflow or otherwise, gives a wait or a size below zero.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"24h 12h 6h", "3 days,2.weeks,never", "0", "512m", "1.5g", "80%", "99999999999999999999w"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if waits, err := parseWaits(value); err == nil && min(waits[0], waits[1], waits[2]) < 0 {
			t.Errorf("waits of %v", waits)
		}
		if size, err := ParseSize(value); err == nil && size < 0 {
			t.Errorf("a size of %d", size)
		}
		if percent, err := parsePercent(value); err == nil && (percent < 0 || percent > 100 || math.IsNaN(percent)) {
			t.Errorf("%v percent", percent)
		}
	})
}
