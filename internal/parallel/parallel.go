// Package parallel spreads pure computation over the processors, keeping results in order.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every item, and returns when all are done.
func Each[T any](items []T, work func(T)) {
	Map(items, func(item T) struct{} {
		work(item)
		return struct{}{}
	})
}

// Map calls work for every item, and gives the results in the items' order.
func Map[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	workers.Wait()
	return results
}
