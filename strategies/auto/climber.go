package auto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core"
)

// A candidate is a sequence for one part, and what came of it.
type candidate struct {
	sequence []string
	trace    core.Trace
	cost     float64
}

func (c candidate) active() []string { return c.trace.ActiveOnly(c.sequence) }

func (c candidate) beats(other candidate) bool {
	return c.cost < other.cost || c.cost == other.cost && len(c.sequence) < len(other.sequence)
}

func (c candidate) works() bool { return !math.IsInf(c.cost, 1) }

type step struct {
	from  core.Hash
	phase string
}

// A climber searches the sequence of one part. It edits the members of a pool of good sequences, and
// so needs no result before it can propose the next.
type climber struct {
	start core.Hash
	best  candidate
	// lastSafe is the best as it was when it last kept the guards beside the other parts' bests.
	lastSafe candidate
	// queue holds sequences to try before any edit.
	queue        [][]string
	hasFallbacks bool
	pool         []candidate
	// edited counts the edits of the pool's members, by their cost. Members of equal cost
	// mostly have the same code, and so make one plateau.
	edited map[float64]int
	// next and costs are what the run has shown of the part: where a phase leads,
	// and what a last state costs.
	next  map[step]core.Hash
	costs map[core.Hash]float64
	// stale counts the candidates since the best improved.
	stale int
	// novel is the recent share of candidates that ended in a new state.
	novel float64
}

const (
	// maxKnown bounds the steps that a climber remembers.
	maxKnown = 20_000
	// The pool has room for poolSize members, and for perCost of one cost.
	poolSize = 24
	perCost  = 3
	// A member is e times less likely to be edited if it costs temperature more, as a share of the best cost.
	temperature = 0.006
	// phasePrice is the share that one more phase adds, since it makes every later trial slower.
	phasePrice = 0.0003
	// After patience edits on one plateau, it is half as likely to get another.
	patience = 40
	// A climber proposes no more once less than this share of its results are new.
	leastNovel = 0.15
)

func newClimber(sequence []string, queue [][]string) *climber {
	untried := candidate{sequence: sequence, cost: math.Inf(1)}
	return &climber{
		best: untried, lastSafe: untried, queue: queue, novel: 1,
		edited: map[float64]int{}, next: map[step]core.Hash{}, costs: map[core.Hash]float64{},
	}
}

// canRevert reports whether the climber has an earlier best that kept the guards.
func (c *climber) canRevert() bool {
	return c.lastSafe.works() && !slices.Equal(c.lastSafe.sequence, c.best.sequence)
}

func (c *climber) gain() float64 { return c.lastSafe.cost - c.best.cost }

// fallBackTo makes a candidate the best, and forgets those that cost less: they break a guard.
func (c *climber) fallBackTo(best candidate) {
	c.best = best
	c.pool = slices.DeleteFunc(c.pool, func(member candidate) bool { return member.cost < best.cost })
}

// leaders returns the sequences of the pool's best few.
func (c *climber) leaders() (sequences [][]string) {
	const few = 4
	byCost := func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }
	sorted := slices.SortedStableFunc(slices.Values(c.pool), byCost)
	for _, member := range slices.CompactFunc(sorted, func(a, b candidate) bool { return a.cost == b.cost }) {
		sequences = append(sequences, member.sequence)
	}
	return sequences[:min(few, len(sequences))]
}

// remember remembers a result, and returns it without its dormant phases.
func (c *climber) remember(result candidate) (_ candidate, isNew bool) {
	if len(result.trace) == 0 {
		return result, true
	}
	if len(c.next) > maxKnown {
		clear(c.next)
		clear(c.costs)
	}
	for i, phase := range result.sequence {
		c.next[step{result.trace[i], phase}] = result.trace[i+1]
	}
	cost, seen := c.costs[result.trace.End()]
	c.start = result.trace[0]
	c.costs[result.trace.End()] = result.cost
	return candidate{sequence: result.active(), cost: result.cost}, !seen || cost != result.cost
}

// consider takes in a result.
func (c *climber) consider(result candidate) {
	result, isNew := c.remember(result)
	c.stale++
	c.novel *= 0.98
	if isNew {
		c.novel += 0.02
	}
	if !result.works() {
		return
	}
	if result.cost < c.best.cost {
		c.stale = 0
	}
	if isNew || result.beats(c.best) {
		c.admit(result)
	}
	if result.beats(c.best) {
		c.best = result
	}
}

// admit adds a member to the pool. It makes room among those of the same cost, or else by the least likely member.
func (c *climber) admit(member candidate) {
	c.pool = append(c.pool, member)
	var equals []int
	for i, other := range c.pool {
		if other.cost == member.cost {
			equals = append(equals, i)
		}
	}
	switch {
	case len(equals) > perCost:
		// Of the longest, the oldest goes.
		longest := slices.MaxFunc(equals, func(i, j int) int { return len(c.pool[i].sequence) - len(c.pool[j].sequence) })
		c.pool = slices.Delete(c.pool, longest, longest+1)
	case len(c.pool) > poolSize:
		weights := c.weights()
		lightest := slices.Index(weights, slices.Min(weights))
		c.pool = slices.Delete(c.pool, lightest, lightest+1)
	}
}

// weights gives each member's chance of an edit. That of a plateau falls with each edit that is spent on it.
func (c *climber) weights() []float64 {
	lowest := slices.MinFunc(c.pool, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }).cost
	scale := math.Abs(lowest) + math.SmallestNonzeroFloat32
	weights := make([]float64, len(c.pool))
	for i, member := range c.pool {
		loss := (member.cost-lowest)/scale + phasePrice*float64(len(member.sequence))
		tiredness := 1 + float64(c.edited[member.cost])/patience
		weights[i] = math.Exp(-loss/temperature) / (tiredness * tiredness)
	}
	return weights
}

// pickParent returns a candidate to edit.
func (c *climber) pickParent(rng *rand.Rand) candidate {
	if len(c.pool) == 0 {
		return c.best
	}
	return c.pool[drawIndex(rng, c.weights())]
}

// rests reports whether the climber finds too little that is new to go on.
func (c *climber) rests() bool { return c.best.cost == 0 || len(c.queue) == 0 && c.novel < leastNovel }

// A proposal is a sequence, and how a climber came to it.
type proposal struct {
	sequence, inserted []string
	parent             candidate
}

// propose returns a sequence whose end the climber cannot tell. donor returns another part's.
func (c *climber) propose(edits *editor, donor func() []string) (p proposal, ok bool) {
	for len(c.queue) > 0 {
		p = proposal{sequence: c.queue[0], parent: candidate{cost: math.Inf(-1)}}
		c.queue = c.queue[1:]
		if !c.knows(p.sequence) && !slices.Equal(p.sequence, c.best.sequence) {
			return p, true
		}
	}
	for range 20 {
		p.parent = c.pickParent(edits.rng)
		p.sequence, p.inserted = edits.vary(p.parent.sequence, donor)
		if len(p.sequence) <= edits.maxLength && !c.knows(p.sequence) {
			c.edited[p.parent.cost]++
			return p, true
		}
	}
	return p, false
}

func (c *climber) knows(sequence []string) bool {
	state := c.start
	for _, phase := range sequence {
		var known bool
		state, known = c.next[step{state, phase}]
		if !known {
			return false
		}
	}
	_, known := c.costs[state]
	return known
}
