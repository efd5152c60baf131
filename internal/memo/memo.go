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
	// deferred is how Defer said to compute the value.
	deferred func() V
}

func (c *cell[V]) get(compute func() V) V {
	c.once.Do(func() {
		if c.deferred != nil {
			c.value, c.deferred = c.deferred(), nil
		} else {
			c.value = compute()
		}
	})
	return c.value
}

// Get returns the value for key, calling compute the first time. compute must not ask for the same key.
func (m *Map[K, V]) Get(key K, compute func() V) V { return m.cell(key, nil).get(compute) }

// Defer says how to compute the value of a new key, whoever asks for it first. It gives a way to ask.
func (m *Map[K, V]) Defer(key K, compute func() V) func() V {
	c := m.cell(key, compute)
	return func() V { return c.get(compute) }
}

func (m *Map[K, V]) cell(key K, deferred func() V) *cell[V] {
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
		m.cells[key] = &cell[V]{deferred: deferred}
	}
	return m.cells[key]
}

// Delete forgets the value for key.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.cells, key)
}
