package auto

import (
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

type step struct {
	from  core.Hash
	phase string
}

// A climber anneals the sequence of one part.
type climber struct {
	start         core.Hash
	current, best candidate
	// lastSafe is the best as it was when it last kept the guards beside the other parts' bests.
	lastSafe candidate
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
	// temperature is the mean loss that a move may bring, as a share of the best cost.
	temperature = 0.006
	// phasePrice is the share that one more phase adds, since it makes every later trial slower.
	phasePrice = 0.0002
	// patience is how many candidates may fail before a return to the best.
	patience = 150
	// editAgain is the chance of one more edit, and borrow that of copying from another part instead.
	editAgain = 0.4
	borrow    = 0.1
	// A climber proposes no more once less than this share of its results are new.
	leastNovel = 0.15
)

func (c *climber) restart(from candidate) {
	*c = climber{next: map[step]core.Hash{}, costs: map[core.Hash]float64{}, best: candidate{cost: math.Inf(1)}, novel: 1}
	c.best.sequence = from.sequence
	c.current = c.best
	c.consider(from)
	c.lastSafe = c.best
}

// canRevert reports whether the climber has an earlier best that kept the guards.
func (c *climber) canRevert() bool {
	return !math.IsInf(c.lastSafe.cost, 1) && !slices.Equal(c.lastSafe.sequence, c.best.sequence)
}

func (c *climber) gain() float64 { return c.lastSafe.cost - c.best.cost }

// remember remembers a result, and returns it without its dormant phases.
func (c *climber) remember(result candidate) candidate {
	if len(result.trace) == 0 {
		return result
	}
	if len(c.next) > maxKnown {
		clear(c.next)
		clear(c.costs)
	}
	for i, phase := range result.sequence {
		c.next[step{result.trace[i], phase}] = result.trace[i+1]
	}
	_, seen := c.costs[result.trace.End()]
	c.novel *= 0.98
	if !seen {
		c.novel += 0.02
	}
	c.start = result.trace[0]
	c.costs[result.trace.End()] = result.cost
	return candidate{sequence: result.active(), cost: result.cost}
}

// consider takes a result if it is the best so far.
func (c *climber) consider(result candidate) {
	result = c.remember(result)
	if result.beats(c.best) {
		if result.cost < c.best.cost {
			c.stale = 0
		}
		c.current = result
		c.best = result
	}
}

// advance moves to the best result of a batch, at times even if it loses.
func (c *climber) advance(results []candidate, rng *rand.Rand) {
	scale := math.Abs(c.best.cost)
	energy := func(x candidate) float64 { return x.cost + phasePrice*scale*float64(len(x.sequence)) }
	pick := candidate{cost: math.Inf(1)}
	for _, result := range results {
		c.stale++
		result = c.remember(result)
		if result.beats(c.best) {
			if result.cost < c.best.cost {
				c.stale = 0
			}
			c.best = result
		}
		if energy(result) < energy(pick) && !slices.Equal(result.sequence, c.current.sequence) {
			pick = result
		}
		if c.stale > 0 && c.stale%patience == 0 {
			c.current = c.best
		}
	}
	if energy(pick) <= energy(c.current)+temperature*scale*rng.ExpFloat64() {
		c.current = pick
	}
	if math.IsInf(c.current.cost, 1) {
		c.current = c.best
	}
}

// propose returns a sequence whose end the climber cannot tell, and the phases
// that it inserted. A climber that finds little that is new proposes nothing.
func (c *climber) propose(edits *editor, donor []string) (sequence, inserted []string, ok bool) {
	rng := edits.rng
	if c.novel < leastNovel || c.best.cost == 0 {
		return nil, nil, false
	}
	for range 20 {
		sequence = c.current.sequence
		inserted = nil
		if rng.Float64() < borrow {
			cut := rng.IntN(len(sequence) + 1)
			sequence = slices.Concat(sequence[:cut], donor[cut*len(donor)/max(1, len(sequence)):])
		} else {
			for more := true; more; more = rng.Float64() < editAgain {
				change := edits.draw(edits.anywhere)
				sequence = change.apply(sequence)
				inserted = append(inserted, change.insert...)
			}
		}
		if len(sequence) <= edits.maxLength && !c.knows(sequence) {
			return sequence, inserted, true
		}
	}
	return nil, nil, false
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
