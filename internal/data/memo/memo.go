// Package memo computes values once.
package memo

import "sync"

// Map computes the value for each key once. Its zero value is ready, and it is safe for
// concurrent use.
type Map[K comparable, V any] struct {
	cells sync.Map
}

// Get returns the value for key, from compute if no call has asked for it before.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	cell, ok := m.cells.Load(key)
	if !ok {
		cell, _ = m.cells.LoadOrStore(key, sync.OnceValue(compute))
	}
	return cell.(func() V)()
}
