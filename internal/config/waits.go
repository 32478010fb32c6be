package config

import (
	"math"
	"slices"
	"time"
)

// Never is a wait that does not end.
const Never = time.Duration(math.MaxInt64)

const day = 24 * time.Hour

// Pressure is how full a disk is.
type Pressure string

// The levels of pressure.
const (
	Normal   Pressure = "normal"
	High     Pressure = "high"
	Critical Pressure = "critical"
)

// Pressures lists the levels, lowest first.
var Pressures = []Pressure{Normal, High, Critical}

// Waits holds a duration for each level of pressure, lowest first.
type Waits [3]time.Duration

// At picks the wait for a level.
func (w Waits) At(p Pressure) time.Duration { return w[max(slices.Index(Pressures, p), 0)] }

// After returns when a wait that began at start is over, or the zero time for Never.
func After(start time.Time, wait time.Duration) time.Time {
	if wait == Never {
		return time.Time{}
	}
	return start.Add(wait)
}

// ClockSkew is how far ahead of our clock a time may be, and still be taken for now.
const ClockSkew = time.Minute
