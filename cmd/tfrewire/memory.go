package main

import (
	"os"
	"runtime/debug"
)

// softMemoryLimit is where the collector starts to trade time for memory.
const softMemoryLimit = 776 << 20

// limitMemory keeps a run on a large repository from taking twice the memory that it holds. GOMEMLIMIT still wins.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(min(softMemoryLimit, memoryCap()/4*3))
	}
}
