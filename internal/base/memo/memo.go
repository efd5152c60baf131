// Package memo computes each value once, however many goroutines ask for it.
package memo

import "sync"

// Map caches values by key. The zero Map is ready to use.
type Map[K comparable, V any] struct {
	mu    sync.RWMutex
	cells map[K]*cell[V]
}

type cell[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for key, calling compute the first time. compute must not ask for the same key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	c := m.cell(key)
	c.once.Do(func() { c.value = compute() })
	return c.value
}

func (m *Map[K, V]) cell(key K) *cell[V] {
	m.mu.RLock()
	c := m.cells[key]
	m.mu.RUnlock()
	if c != nil {
		return c
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cells == nil {
		m.cells = map[K]*cell[V]{}
	}
	if m.cells[key] == nil {
		m.cells[key] = &cell[V]{}
	}
	return m.cells[key]
}

// Delete forgets the value for key.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.cells, key)
}
