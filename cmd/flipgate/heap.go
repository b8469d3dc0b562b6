package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapRoom is the least that the heap may grow between collections. By default a
// small heap may only double, and a quick run then collects ten times a second.
const heapRoom = 64 << 20

// keepHeapRoom tunes the collector after each of its cycles, unless the user has.
func keepHeapRoom() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(gcPercent(sample[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { keepHeapRoom() }, struct{}{})
}

// gcPercent counts a tiny heap as larger, or one that grew a lot in a cycle would
// get many times the room.
func gcPercent(live uint64) int { return int(max(100, 100*heapRoom/max(live, heapRoom/4))) }
