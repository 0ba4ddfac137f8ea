package equiv

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// An explorer is a fuzzer. It keeps the inputs that cover something new, and makes more from them: first by
// turning their decisions, then at random. It is seeded and counts steps, so it does the same on every machine.
type explorer struct {
	run    *run
	winner *interpreter
	rng    *rand.Rand
	corpus []*entry
	// urgent holds the wishes that may reach new code, and later those that only try a boundary.
	urgent, later []wish
	// work counts steps, and idle the runs since one covered something new.
	work, idle int
	// compared counts the runs that were, and obstacles why the others ended.
	compared  int
	obstacles map[string]int
	// unrunnable says why some of the code cannot be run, or is "".
	unrunnable string
	// isReal reports whether a difference holds up.
	isReal func(input) bool
}

// An entry is an input, with what its run has shown.
type entry struct {
	input
	variables []variable
	decisions []decision
	// repairs counts the changes that have tried to get it past a halt.
	repairs int
	// haltedIn is the block in which the reference has halted. It has no function if the run has ended well.
	haltedIn place
}

// isStuck reports whether no run has got on from where the entry's has halted, to all that may follow.
func (e *entry) isStuck() bool {
	f := e.haltedIn.function
	if f == nil {
		return false
	}
	code := f.Blocks[e.haltedIn.index].Code
	isUnreached := func(b *ir.Block) bool { return !f.reached[b.Index] }
	return !f.exercised[e.haltedIn.index] || slices.ContainsFunc(code[len(code)-1].Blocks, isUnreached)
}

// A wish is a change to an entry.
type wish struct {
	parent   *entry
	settings []setting
	// isGranted is nil, or reports that some other input has done what this one is for.
	isGranted func() bool
	isRepair  bool
	steps     int
}

const (
	// A run gets firstSteps. One that covers something new and is cut short is tried again with more, up to mostSteps.
	firstSteps, mostSteps = 4000, 1_100_000
	// runCost is the work of beginning a run.
	runCost = 100
	// maxTries bounds the entries from which a decision is turned, and maxRepairs the changes after one halt.
	maxTries, maxRepairs = 4, 6
)

// explore goes on until the work is used up, or so many runs in a row have been idle. It returns the first difference.
func (e *explorer) explore(work, patience int) *Difference {
	for e.work < work {
		w, isWished := e.nextWish()
		if !isWished && e.idle >= patience && len(e.later) == 0 {
			break
		}
		if !isWished {
			w = e.randomWish()
			e.idle++
		}
		if d := e.try(w); d != nil {
			return d
		}
	}
	return nil
}

func (e *explorer) nextWish() (w wish, ok bool) {
	for _, queue := range []*[]wish{&e.urgent, &e.later} {
		if queue == &e.later && e.rng.IntN(2) == 0 {
			break // Random changes reach more code than boundaries do, and should not wait for all of those.
		}
		for len(*queue) > 0 {
			w, *queue = (*queue)[0], (*queue)[1:]
			if w.isGranted == nil || !w.isGranted() {
				return w, true
			}
		}
	}
	return w, false
}

func (e *explorer) try(w wish) *Difference {
	in := w.parent.input
	in.settings = slices.Concat(in.settings, w.settings)
	in.steps = max(in.steps, w.steps)
	world := e.run.world
	world.reset(in)
	v := e.run.do(in)
	e.work += runCost + e.run.reference.steps + e.winner.steps
	if v.difference != nil {
		v.difference.Input = describe(world.variables)
		if e.isReal(in) {
			return v.difference
		}
		return nil
	}
	if v.halt != nil && v.halt.isOfCode {
		e.unrunnable = v.halt.reason
	}
	if v.compared > 0 {
		e.compared++
	} else if v.halt != nil {
		e.obstacles[cmp.Or(v.halt.reason, "it does not end")]++
	}

	reference, winner := e.run.reference.calculator.tracer, e.winner.calculator.tracer
	isNew := reference.isNew || winner.isNew
	if !isNew && (!w.isRepair || v.halt == nil || v.halt.kind == tooLong) {
		return nil
	}
	found := &entry{input: in, variables: slices.Clone(world.variables)}
	if m := e.run.reference; v.halt != nil && len(m.frames) > 0 && m.top().block != nil {
		found.haltedIn = place{m.top().function, m.top().block.Index}
	}
	if isNew {
		found.decisions = slices.Concat(reference.decisions, winner.decisions)
		e.corpus = append(e.corpus, found)
		e.idle = 0
		e.wishForOutcomes(found)
	} else {
		found.repairs = w.parent.repairs + 1
	}
	if v.halt != nil && len(reference.entered) > 0 && found.repairs < maxRepairs {
		e.wishForRepair(found, v.halt)
	}
	return nil
}

// wishForRepair tries to get an input past what has halted it.
func (e *explorer) wishForRepair(parent *entry, h *halt) {
	w := wish{parent: parent, isRepair: true}
	switch {
	case h.kind == tooLong && parent.repairs == 0 && parent.steps < mostSteps:
		w.steps = 4 * parent.steps
		w.isRepair = false
		e.wishForEnd(parent)
	case h.source != 0:
		v := parent.variables[h.source-1]
		bits := 1 + e.rng.Uint64N(4)
		if v.bits < 1<<10 && e.rng.IntN(3) > 0 {
			bits = 1 + e.rng.Uint64N(8<<e.rng.IntN(8)) // It may have been too small.
		}
		if v.kind == ir.Pointer || v.width == e.run.world.layout.PointerBits && v.bits >= addressEnd {
			bits = fresh
		} else if v.role == asChoice {
			bits = v.bits + 1
		}
		w.settings = []setting{{v.key, bits}}
	default:
		w = e.rerollAfter(parent, len(parent.variables)*(2+e.rng.IntN(2))/4)
		w.isRepair = true
	}
	e.urgent = append(e.urgent, w)
}

// wishForEnd tries to end the lists and trees that a run has followed for too long, at various depths.
func (e *explorer) wishForEnd(parent *entry) {
	for kept := 2; kept < len(parent.variables); kept *= 2 {
		w := wish{parent: parent}
		for _, v := range parent.variables[kept:] {
			if v.isFresh && v.role == asMemory {
				w.settings = append(w.settings, setting{v.key, 0})
			}
		}
		if w.settings != nil {
			e.later = append(e.later, w)
		}
	}
}

// rerollAfter keeps the first so many variables of an entry, and draws all others anew.
func (e *explorer) rerollAfter(parent *entry, kept int) wish {
	rerolled := &entry{input: input{seed: e.rng.Uint64(), steps: parent.steps}, repairs: parent.repairs}
	w := wish{parent: rerolled}
	for _, v := range parent.variables[:kept] {
		if v.isFresh {
			v.bits = fresh
		}
		w.settings = append(w.settings, setting{v.key, v.bits})
	}
	return w
}

func (e *explorer) randomWish() wish {
	percent := e.rng.IntN(100)
	if len(e.corpus) == 0 || percent < 15 {
		return wish{parent: &entry{input: input{seed: e.rng.Uint64(), steps: firstSteps}}}
	}
	// Later entries go deeper, and have had fewer changes.
	parent := e.corpus[max(e.rng.IntN(len(e.corpus)), e.rng.IntN(len(e.corpus)))]
	for i := 0; i < 3 && !parent.isStuck(); i++ {
		if other := e.corpus[e.rng.IntN(len(e.corpus))]; other.isStuck() {
			parent = other
		}
	}
	if percent < 35 || len(parent.variables) == 0 {
		return e.rerollAfter(parent, e.rng.IntN(len(parent.variables)+1))
	}
	w := wish{parent: parent, isRepair: e.rng.IntN(4) == 0}
	for more := true; more; more = e.rng.IntN(3) == 0 {
		if len(parent.decisions) > 0 && e.rng.IntN(3) > 0 {
			w.settings = append(w.settings, e.turnAtRandom(parent, parent.decisions[e.rng.IntN(len(parent.decisions))])...)
			continue
		}
		v := parent.variables[e.rng.IntN(len(parent.variables))]
		w.settings = append(w.settings, setting{v.key, e.run.world.palette.draw(v.request, e.rng.Uint64(), e.rng.Uint64())})
	}
	return w
}
