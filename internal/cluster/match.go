package cluster

import (
	"maps"
	"slices"
	"sort"

	"github.com/attune/attune/core"
)

const (
	// remembered is how many of its last points a slot is taken to hold the states of.
	remembered = 8
	// lookAhead is how many trials of a target a worker may choose among. Trials are booked in
	// order, so a free choice would hold up the run's progress.
	lookAhead = 16
)

type slotID struct {
	worker string
	index  int
}

// A slot is one evaluator process of a worker.
type slot struct {
	slotID
	target string
	recent []core.Point
}

// holds returns how many of a point's phases need not run again.
func (s *slot) holds(p core.Point) (most int) {
	for _, q := range s.recent {
		shared := commonPrefix(p.Sequence, q.Sequence)
		if shared <= most && len(p.Parts) == 0 || !maps.Equal(p.Params, q.Params) {
			continue
		} else if shared == len(p.Sequence) && shared == len(q.Sequence) {
			for name, sequence := range p.Parts {
				shared += commonPrefix(sequence, q.Parts[name])
			}
		}
		most = max(most, shared)
	}
	return most
}

func commonPrefix(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// A matcher pairs trials with the workers that hold most of their states.
type matcher struct {
	slots map[slotID]*slot
	// unseated has the trials that have no worker, by target; waiting counts them.
	unseated map[string][]*lease
	waiting  int
	// seated counts those that have one, by target, and busy in all.
	seated map[string]int
	busy   int
	// lingering are the seats that wait for their target's next trial.
	lingering []*seat
}

func newMatcher() matcher {
	return matcher{slots: map[slotID]*slot{}, unseated: map[string][]*lease{}, seated: map[string]int{}}
}

func (m *matcher) slot(worker string, index int) *slot {
	id := slotID{worker, index}
	if m.slots[id] == nil {
		m.slots[id] = &slot{slotID: id}
	}
	return m.slots[id]
}

func (m *matcher) wait(l *lease) {
	all := m.unseated[l.request.Target]
	at := sort.Search(len(all), func(i int) bool { return all[i].place > l.place })
	m.unseated[l.request.Target], m.waiting = slices.Insert(all, at, l), m.waiting+1
}

func (m *matcher) forget(l *lease) {
	m.take(l.request.Target, slices.Index(m.unseated[l.request.Target], l))
}

func (m *matcher) take(target string, i int) *lease {
	all := m.unseated[target]
	l := all[i]
	copy(all[1:], all[:i])
	if m.unseated[target], all[0], m.waiting = all[1:], nil, m.waiting-1; len(all) == 1 {
		delete(m.unseated, target)
	}
	return l
}

func (m *matcher) seat(s *slot, request core.Request) {
	if s.target != request.Target {
		s.target, s.recent = request.Target, nil
	}
	s.recent = append(s.recent[max(0, len(s.recent)+1-remembered):], request.Point)
	m.seated[request.Target], m.busy = m.seated[request.Target]+1, m.busy+1
}

func (m *matcher) unseat(request core.Request) {
	m.seated[request.Target], m.busy = m.seated[request.Target]-1, m.busy-1
}

// best returns the index of the first of the highest scores, or -1 if none is 0 or more.
func best[T any](items []T, score func(T) int) int {
	found, most := -1, -1
	for i, item := range items {
		if n := score(item); n > most {
			found, most = i, n
		}
	}
	return found
}

// bestOwn takes the trial of a slot's own target that it holds most of, or returns nil.
func (m *matcher) bestOwn(s *slot) *lease {
	own := m.unseated[s.target]
	if i := best(own[:min(len(own), lookAhead)], func(l *lease) int { return s.holds(l.request.Point) }); i >= 0 {
		return m.take(s.target, i)
	}
	return nil
}

// neediest takes the next trial of the target that has the fewest workers, or returns nil.
func (m *matcher) neediest() *lease {
	if m.waiting == 0 {
		return nil
	}
	return m.take(slices.MinFunc(slices.Sorted(maps.Keys(m.unseated)), func(a, b string) int { return m.seated[a] - m.seated[b] }), 0)
}

// bestSeat takes the lingering seat that holds most of a request, or returns nil.
func (m *matcher) bestSeat(request core.Request) *seat {
	i := best(m.lingering, func(s *seat) int {
		if s.slot.target != request.Target {
			return -1
		}
		return s.slot.holds(request.Point)
	})
	if i < 0 {
		return nil
	}
	s := m.lingering[i]
	m.lingering = slices.Delete(m.lingering, i, i+1)
	return s
}
