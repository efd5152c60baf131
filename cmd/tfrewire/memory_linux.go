package main

import (
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// memoryCap is the most that the container, under either version of cgroups, and ulimit -d allow.
func memoryCap() int64 {
	allowed := uint64(math.MaxInt64)
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		allowed = min(allowed, data.Cur)
	}
	for _, name := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(name)
		if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			allowed = min(allowed, limit)
		}
	}
	return int64(allowed)
}
