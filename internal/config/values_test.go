package config

import (
	"strings"
	"testing"
	"time"
)

func TestDurations(t *testing.T) {
	const h = time.Hour
	for value, want := range map[string]time.Duration{
		"0": 0, "0s": 0, "90m": 90 * time.Minute, "36h": 36 * h, "36H": 36 * h, "7d": 168 * h, "2w": 336 * h, "1.5h": 90 * time.Minute,
		"3 days": 72 * h, "1 Day": 24 * h, "2.weeks": 336 * h, "2.weeks.ago": 336 * h, "3 months": 2160 * h, "1y": 8760 * h,
		"1h30m": 90 * time.Minute, "7d\r": 168 * h, "never": Never, "NEVER": Never,
	} {
		if got, err := parseDuration(value); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", value, got, err, want)
		}
	}
	for value, says := range map[string]string{
		"7": "7h or 7d", "1.5": "needs a unit", "1h30": "needs a unit", "1,5h": "needs a unit", "101y": "never", strings.Repeat("9", 400) + "d": "never",
		"": "such as", "-1d": "such as", "soon": "such as", "h": "such as", "5 parsecs": "such as", "1h 2h": "such as", "1hnever": "such as", "5ms": "such as",
	} {
		if got, err := parseDuration(value); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %s, %v; want an error with %q", value, got, err, says)
		}
	}
}

func TestAnExpiryThatMayMeanMonthsIsRefused(t *testing.T) {
	for value, refused := range map[string]bool{"1M": true, "6 M": true, "6m": false, "6MO": false, "90M": true, "1H5M": false} {
		if _, err := parseExpiry(value); (err != nil) != refused {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func TestWaits(t *testing.T) {
	const h = time.Hour
	for value, want := range map[string]Waits{
		"2h": {2 * h, 2 * h, 2 * h}, "3h 2h 1h": {3 * h, 2 * h, h}, "3h,2h,1h": {3 * h, 2 * h, h}, " 3 hours, 2 hours,\t1 hour,": {3 * h, 2 * h, h},
		"1 week 1 day 0": {168 * h, 24 * h, 0}, "never 0 never": {Never, 0, Never}, "0 0 1h": {0, 0, h},
	} {
		if got, err := parseWaits(value); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", value, got, err, want)
		}
	}
	for _, value := range []string{"", ",", "1h 2h", "1h 2h 3h 4h", "24 12 6", "24 12 6h", "5 never never"} {
		if got, err := parseWaits(value); err == nil {
			t.Errorf("%q: got %v, want an error", value, got)
		}
	}
}

func TestSizes(t *testing.T) {
	for value, want := range map[string]int64{
		"0": 0, "100": 100, "100b": 100, "1k": 1024, "512m": 512 << 20, "512MB": 512 << 20, "1.5 GiB": 3 << 29, ".5k": 512, "2T": 2 << 40,
	} {
		if got, err := ParseSize(value); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", value, got, err, want)
		}
	}
	for _, value := range []string{"", "m", "-1m", "1.2.3m", "1,5g", "1e3", "5x", "inf", "99999999t"} {
		if got, err := ParseSize(value); err == nil {
			t.Errorf("%q: got %d, want an error", value, got)
		}
	}
}

func TestPercentages(t *testing.T) {
	for value, want := range map[string]float64{"0": 0, "80": 80, "92.5%": 92.5, "100 %": 100} {
		if got, err := parsePercent(value); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", value, got, err, want)
		}
	}
	for _, value := range []string{"", "%", "-1", "100.1", "NaN", "full"} {
		if got, err := parsePercent(value); err == nil {
			t.Errorf("%q: got %v, want an error", value, got)
		}
	}
	for used, want := range map[float64]Pressure{0: Normal, 79.9: Normal, 80: High, 89.9: High, 90: Critical, 100: Critical} {
		if got := Defaults().PressureAt(Fill{UsedPercent: used}); got != want {
			t.Errorf("%v%% full: got %s, want %s", used, got, want)
		}
		if got := Defaults().PressureAt(Fill{InodesUsedPercent: used}); got != want {
			t.Errorf("%v%% of the inodes: got %s, want %s", used, got, want)
		}
	}
}

func TestPressureAsSpaceLeft(t *testing.T) {
	s := Settings{HighPressure: Threshold{Left: 200}, CriticalPressure: Threshold{Left: 100}}
	for fill, want := range map[Fill]Pressure{
		{99, 200, 79}: Normal, {1, 199, 0}: High, {50, 99, 0}: Critical, {100, 0, 0}: Critical, {}: Normal,
		{1, 999, 80}: High, {1, 999, 90}: Critical,
	} {
		if got := s.PressureAt(fill); got != want {
			t.Errorf("%v: got %s, want %s", fill, got, want)
		}
	}
}
