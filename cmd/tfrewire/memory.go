package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// firstCollection is the heap that a run may fill before the collector starts. The runtime's own is
	// minimumHeap, scaled by the percentage.
	firstCollection, minimumHeap = 64 << 20, 4 << 20
	// softMemoryLimit is where the collector starts to trade time for memory.
	softMemoryLimit = 944 << 20
)

// tuneCollector suits a short run that keeps most of what it parses. GOGC and GOMEMLIMIT still win.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(100 * firstCollection / minimumHeap)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, 400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(min(softMemoryLimit, memoryCap()/4*3))
	}
}
