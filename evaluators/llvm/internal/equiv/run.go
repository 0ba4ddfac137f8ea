package equiv

import (
	"maps"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A run takes both sides through one input, in step. The reference goes to its next event, then the winner does, and
// then the two are compared.
type run struct {
	comparer
	// functions holds those that the input may call: the one under test, or all entry points.
	functions []*ir.Function
	// confirm is called whenever all so far has been found alike, and counts.
	confirm func()
	// mostCompared, unless it is 0, is how many events are enough.
	mostCompared int
	verdict
	// suspicion is a difference that counts only if the reference gets to a point where it may end.
	suspicion *Difference
}

// A verdict is what has come of a run.
type verdict struct {
	// difference is nil if none was found.
	difference *Difference
	// compared counts the events that were alike, and count.
	compared int
	// halt is what has ended the run early, or nil.
	halt *halt
}

const (
	maxEvents = 300
	// An input calls up to maxCalls entry points in turn, so that the module's variables take other values.
	maxCalls = 4
	// The winner may take slowdown times the reference's steps, and spareSteps more.
	slowdown, spareSteps = 30, 20_000
)

func (r *run) do(in input) verdict {
	tested, calls := r.functions[0].Name, 1
	r.reference.reset(tested)
	r.winner.reset(tested)
	r.reference.maxSteps = in.steps
	r.bindings = r.bindings[:0]
	r.verdict, r.suspicion = verdict{}, nil
	r.halt = attempt(func() {
		if r.reference.tested == nil {
			calls += r.world.pick(hashOfText("calls"), maxCalls)
		}
		for i := 0; i < calls && r.call(uint64(i)); i++ {
		}
	})
	return r.verdict
}

// call makes the nth call from outside. It reports whether the run can go on.
func (r *run) call(n uint64) bool {
	f := r.functions[0]
	if len(r.functions) > 1 {
		f = r.functions[r.world.pick(hash(hashOfText("entry"), n), len(r.functions))]
	}
	var arguments [][]value
	for i := range f.Parameters {
		p := f.Parameters[i]
		if p.Flags.Has(ir.ByVal | ir.StructRet) {
			p.Flags |= ir.NonNull
		}
		arguments = append(arguments, r.world.values(hash(uint64(asArgument), n, uint64(i)), asArgument, uint64(i), &p))
	}
	r.reference.begin(f.Name, arguments)
	r.onWinner(nil, func() { r.winner.begin(f.Name, arguments) })

	var want, got *event
	for {
		if want == nil {
			want = r.reference.advance(nil)
		}
		r.onWinner(want, func() {
			if got == nil {
				got = r.winner.advance(want)
			}
			r.suspect(r.compare(want, got))
		})
		if want.isFinal() && !r.settle() || want.kind == stopEvent {
			return false
		}
		if want.kind == returnEvent || want.kind == throwEvent {
			r.changeMemory(want)
			r.reference.events++
			r.winner.outside().events++
			return true
		}
		if r.reference.events >= maxEvents {
			panic(&halt{kind: tooLong})
		}
		var goesOn bool
		want, got, goesOn = r.answer(want, got)
		if !goesOn {
			return false
		}
	}
}

// answer lets both sides go on from an event. If that has been a call which throws, it may return their next events.
func (r *run) answer(want, got *event) (nextWant, nextGot *event, goesOn bool) {
	const throwsOnceIn = 6
	if want.kind == callEvent {
		r.changeMemory(want)
		neverReturns := want.signature.Flags.Has(ir.NoReturn)
		key := hash(r.reference.keyOfEvent(), hashOfText("throw"))
		types := r.reference.catchable()
		if types != nil && !r.reference.hidesAccesses && (neverReturns || r.world.choose(key, throwsOnceIn).bits != 0) {
			thrown := types[r.world.pick(hash(key), len(types))]
			nextWant = r.reference.throw(thrown)
			r.onWinner(want, func() { nextGot = r.winner.throw(thrown) })
			return nextWant, nextGot, true
		}
		if neverReturns {
			return nil, nil, false
		}
	}
	r.reference.resume(want)
	r.onWinner(want, func() { r.winner.resume(got) })
	return nil, nil, true
}

// onWinner takes a step of the winner's, unless that is suspect already. want is nil, or the reference's last event.
func (r *run) onWinner(want *event, step func()) {
	if r.suspicion != nil {
		return
	}
	r.winner.outside().maxSteps = slowdown*r.reference.steps + spareSteps
	if want != nil && want.kind == stopEvent {
		r.winner.outside().maxSteps = r.winner.outside().steps + r.reference.steps + runCost // It is only to use them up.
	}
	switch h := attempt(step); {
	case h == nil:
	case h.kind == unsupported:
		panic(h)
	case h.kind == tooLong && want != nil && want.kind == stopEvent:
	case h.kind == tooLong && want != nil:
		r.suspect("it runs on and on, where the source " + want.String())
	default:
		r.suspect(h.reason + ", and the source does not")
	}
}

// suspect takes what differs, or "".
func (r *run) suspect(what string) {
	if what == "" {
		return
	}
	reference, winner := &r.reference.library, r.winner.outside()
	if !maps.Equal(reference.opaque, winner.opaque) || r.world.hasRefused && reference.allocations != winner.allocations {
		giveUp("a pass has computed or dropped a call of the library", value{})
	}
	r.suspicion = &Difference{What: what, Instruction: r.winner.place()}
	if m, ok := r.winner.(*interpreter); ok && m.calculator.tracer.function != nil {
		r.suspicion.Function = m.calculator.tracer.function.source.Name
	}
}

// settle is called where the reference may end. It reports whether the run is to go on.
func (r *run) settle() bool {
	if r.world.hasAliases && r.reference.hasAssumed {
		giveUp("pointers that are restrict may alias", value{})
	}
	if r.suspicion != nil {
		r.difference = r.suspicion
		return false
	}
	r.compared++
	r.confirm()
	return r.compared != r.mostCompared
}
