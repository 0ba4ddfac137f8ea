package engine

// A memo remembers values up to a total weight, and forgets those that were
// used longest ago. It keeps two generations rather than a list, so that a memo
// of hashes holds no pointers for the collector to follow.
type memo[K comparable, V any] struct {
	young, old map[K]V
	weight     int // of young
	limit      int // of each generation
	weigh      func(V) int
}

// entryWeight is what a map spends on an entry of two hashes, near enough.
const entryWeight = 100

func newMemo[K comparable, V any](limit int64, weigh func(V) int) *memo[K, V] {
	return &memo[K, V]{young: map[K]V{}, limit: int(limit / 2), weigh: weigh}
}

func (m *memo[K, V]) get(key K) (V, bool) {
	if value, ok := m.young[key]; ok {
		return value, true
	}
	value, ok := m.old[key]
	if ok {
		m.put(key, value)
	}
	return value, ok
}

func (m *memo[K, V]) put(key K, value V) {
	if m.weight > m.limit {
		m.old = m.young
		m.young = map[K]V{}
		m.weight = 0
	}
	if _, ok := m.young[key]; !ok {
		m.weight += entryWeight + m.weigh(value)
	}
	m.young[key] = value
}

// getOrCompute returns the remembered value, or computes and remembers it.
func (m *memo[K, V]) getOrCompute(key K, compute func() (V, error)) (V, error) {
	value, ok := m.get(key)
	if ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		m.put(key, value)
	}
	return value, err
}
