package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// memoryGoal makes the collector work harder for a large tree, where memory matters more than its time.
const memoryGoal = 128 << 20

// keepMemoryLow sets that goal, and raises it after each collection to a half more than is in use.
// Under a limit that it cannot meet, the collector would run without pause.
func keepMemoryLow() {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(inUse)
	live := int64(inUse[0].Value.Uint64())
	debug.SetMemoryLimit(max(memoryGoal, live+live/2))
	// The next collection frees this, and so calls us again. A smaller object might share its block with a live one.
	runtime.AddCleanup(new([64]byte), func(struct{}) { keepMemoryLow() }, struct{}{})
}
