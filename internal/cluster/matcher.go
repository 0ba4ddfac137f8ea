package cluster

import (
	"maps"
	"slices"
	"sort"

	"github.com/attune/attune/core"
)

// lookAhead is how many trials of a target a worker may choose among. Trials are booked in
// order, so a free choice would hold up the run's progress.
const lookAhead = 16

// A matcher pairs trials with the workers that hold most of their states.
type matcher struct {
	slots map[slotID]*slot
	// waiting has the trials that have no worker, by target and in the order of their places.
	waiting      map[string][]*lease
	waitingCount int
	// running counts the trials that have one, by target.
	running      map[string]int
	runningCount int
	// idle are the assignments that wait for their target's next trial.
	idle []*assignment
}

func newMatcher() matcher {
	return matcher{slots: map[slotID]*slot{}, waiting: map[string][]*lease{}, running: map[string]int{}}
}

// slot returns a worker's slot, which it adds if it is new.
func (m *matcher) slot(worker string, index int) *slot {
	id := slotID{worker, index}
	if m.slots[id] == nil {
		m.slots[id] = &slot{slotID: id}
	}
	return m.slots[id]
}

func (m *matcher) noteStart(s *slot, request core.Request) {
	s.remember(request)
	m.running[request.Target]++
	m.runningCount++
}

func (m *matcher) noteEnd(request core.Request) {
	m.running[request.Target]--
	m.runningCount--
}

func (m *matcher) enqueue(l *lease) {
	queue := m.waiting[l.request.Target]
	at := sort.Search(len(queue), func(i int) bool { return queue[i].place > l.place })
	m.waiting[l.request.Target] = slices.Insert(queue, at, l)
	m.waitingCount++
}

func (m *matcher) dequeue(l *lease) {
	target := l.request.Target
	m.take(target, slices.Index(m.waiting[target], l))
}

// take removes a waiting trial. It closes the gap from the front, since queues are long and i is mostly small.
func (m *matcher) take(target string, i int) *lease {
	queue := m.waiting[target]
	l := queue[i]
	copy(queue[1:], queue[:i])
	queue[0] = nil
	m.waiting[target] = queue[1:]
	m.waitingCount--
	if len(queue) == 1 {
		delete(m.waiting, target)
	}
	return l
}

// takeBestFor takes the trial of a slot's own target that it holds most of, or returns nil.
func (m *matcher) takeBestFor(s *slot) *lease {
	queue := m.waiting[s.target]
	candidates := queue[:min(len(queue), lookAhead)]
	i := indexOfBest(candidates, func(l *lease) int { return s.savedPhases(l.request.Point) })
	if i < 0 {
		return nil
	}
	return m.take(s.target, i)
}

// takeLeastServed takes the next trial of the target that has the fewest workers, or returns nil.
func (m *matcher) takeLeastServed() *lease {
	if m.waitingCount == 0 {
		return nil
	}
	targets := slices.Sorted(maps.Keys(m.waiting))
	target := slices.MinFunc(targets, func(a, b string) int { return m.running[a] - m.running[b] })
	return m.take(target, 0)
}

func (m *matcher) addIdle(a *assignment) { m.idle = append(m.idle, a) }

func (m *matcher) removeIdle(a *assignment) {
	m.idle = slices.DeleteFunc(m.idle, func(other *assignment) bool { return other == a })
}

// takeIdle takes the idle assignment of a request's target that holds most of it, or returns nil.
func (m *matcher) takeIdle(request core.Request) *assignment {
	i := indexOfBest(m.idle, func(a *assignment) int {
		if a.slot.target != request.Target {
			return -1
		}
		return a.slot.savedPhases(request.Point)
	})
	if i < 0 {
		return nil
	}
	a := m.idle[i]
	m.idle = slices.Delete(m.idle, i, i+1)
	return a
}

// indexOfBest returns the index of the first of the highest scores, or -1 if none is 0 or more.
func indexOfBest[T any](items []T, score func(T) int) int {
	found := -1
	highest := -1
	for i, item := range items {
		if n := score(item); n > highest {
			found = i
			highest = n
		}
	}
	return found
}
