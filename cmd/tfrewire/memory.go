package main

import (
	"os"
	"runtime/debug"
)

const (
	// heapGrowth is the percentage by which the heap may grow between two collections. Go scales its first
	// goal of 4 MiB by it too, so a run that allocates less than 256 MiB never collects.
	heapGrowth = 6400
	// softMemoryLimit is where the collector starts to trade time for memory.
	softMemoryLimit = 760 << 20
)

// tuneCollector suits a short run that keeps most of what it parses. GOGC and GOMEMLIMIT still win.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowth)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(min(softMemoryLimit, memoryCap()/4*3))
	}
}
