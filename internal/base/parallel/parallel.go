// Package parallel spreads work over the processors, keeping results in order.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every item, and returns when all are done.
func Each[T any](items []T, work func(T)) {
	spread(len(items), func(i int) { work(items[i]) })
}

// Map calls work for every item, and gives the results in the items' order.
func Map[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	spread(len(items), func(i int) { results[i] = work(items[i]) })
	return results
}

// Try is Map for work that can fail. The error is that of the first item to have one.
func Try[T, R any](items []T, work func(T) (R, error)) ([]R, error) {
	results, errs := make([]R, len(items)), make([]error, len(items))
	spread(len(items), func(i int) { results[i], errs[i] = work(items[i]) })
	return results, cmp.Or(errs...)
}

// Start begins work, and gives a function that waits for its result.
func Start[R any](work func() (R, error)) func() (R, error) {
	result := sync.OnceValues(work)
	go func() { _, _ = result() }()
	return result
}

// Await gives the result of work, or the context's error as soon as that ends. The work is then left to
// run on, so it must write nothing, and the caller must not use what it was given.
func Await[R any](ctx context.Context, work func() (R, error)) (R, error) {
	var result, none R
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func spread(count int, work func(int)) {
	next := new(atomic.Int64)
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		helpers.Go(func() { drain(next, count, work) })
	}
	drain(next, count, work)
	helpers.Wait()
}

func drain(next *atomic.Int64, count int, work func(int)) {
	for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
		work(i)
	}
}
