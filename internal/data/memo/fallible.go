package memo

// Fallible is a Map for work that may fail. An error is remembered as a value is.
type Fallible[K comparable, V any] struct {
	outcomes Map[K, outcome[V]]
}

type outcome[V any] struct {
	value V
	err   error
}

// Get returns the outcome for key, from compute if no call has asked for it before.
func (m *Fallible[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	found := m.outcomes.Get(key, func() outcome[V] {
		value, err := compute()
		return outcome[V]{value, err}
	})
	return found.value, found.err
}
