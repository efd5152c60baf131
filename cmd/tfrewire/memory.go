package main

import (
	"os"
	"runtime/debug"
)

// softMemoryLimit is where the collector starts to trade time for memory.
const softMemoryLimit = 976 << 20

// tuneCollector suits a short run that keeps most of what it parses. GOGC and GOMEMLIMIT still win.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(min(softMemoryLimit, memoryCap()/4*3))
	}
}
