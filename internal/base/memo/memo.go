// Package memo computes each value once, however many goroutines ask for it.
package memo

import "sync"

// Value caches one value. The zero Value is ready to use, and unlike sync.OnceValue allocates nothing.
type Value[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value, calling compute the first time.
func (v *Value[V]) Get(compute func() V) V {
	v.once.Do(func() { v.value = compute() })
	return v.value
}

// Map caches values by key. The zero Map is ready to use.
type Map[K comparable, V any] struct {
	mu    sync.RWMutex
	cells map[K]*Value[V]
}

// Get returns the value for key, calling compute the first time. compute must not ask for the same key.
func (m *Map[K, V]) Get(key K, compute func() V) V { return m.cell(key).Get(compute) }

func (m *Map[K, V]) cell(key K) *Value[V] {
	m.mu.RLock()
	c := m.cells[key]
	m.mu.RUnlock()
	if c != nil {
		return c
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cells == nil {
		m.cells = map[K]*Value[V]{}
	}
	if m.cells[key] == nil {
		m.cells[key] = &Value[V]{}
	}
	return m.cells[key]
}
