package equiv

import (
	"cmp"
	"math"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// This file turns decisions. It knows only the last variable that each operand came from, and guesses that the operand
// is that variable, or differs from it by a sum or a mask. That is the input-to-state idea of Aschermann and others (NDSS 2019).

// wishForOutcomes queues changes to an entry for the outcomes that its decisions have never had.
func (e *explorer) wishForOutcomes(parent *entry) {
	isTried := map[*ir.Instruction]bool{}
	for _, d := range parent.decisions {
		tries := &d.function.tries[d.site.ID]
		if isTried[d.site] || *tries >= maxTries {
			continue
		}
		isTried[d.site] = true
		*tries++
		switch {
		case d.settings != nil:
			isTried[d.site] = false // There is one for each string.
			e.urgent = append(e.urgent, wish{parent: parent, settings: d.settings, isGranted: d.hasSeen(outcomes(ir.Equal))})
		case d.site.Op == ir.Switch:
			e.wishForCases(parent, d)
		case d.site.Op == ir.Br, d.site.Op == ir.Select:
			v := parent.variables[d.a.source-1]
			for _, bits := range []uint64{v.bits ^ 1, ^v.bits, 0} {
				w := wish{parent: parent, settings: []setting{{v.key, bits}}, isGranted: d.hasSeen(wasTrue | wasFalse)}
				e.later = append(e.later, w)
			}
		default:
			e.wishForRelations(parent, d)
		}
	}
}

// hasSeen returns a function that reports whether the decision has had all of some outcomes by then.
func (d decision) hasSeen(wanted outcomes) func() bool {
	return func() bool { return d.function.seen[d.site.ID]&wanted == wanted }
}

func (e *explorer) wishForCases(parent *entry, d decision) {
	for i, block := range d.site.Blocks {
		isGranted := func() bool { return d.function.reached[block.Index] }
		if !isGranted() {
			e.urgent = appendWishes(e.urgent, parent, e.towards(parent, d, d.a, caseOf(d, i)), isGranted)
		}
	}
}

// caseOf returns the value with which a switch goes to its ith block. That for the default is a guess.
func caseOf(d decision, i int) uint64 {
	if c := d.site.Operands[i].Constant; i > 0 && c != nil && c.Words != nil {
		return c.Words[0]
	}
	return hash(d.a.bits) % 251
}

func (e *explorer) wishForRelations(parent *entry, d decision) {
	for _, goal := range []struct {
		outcome outcomes
		step    int64
		queue   *[]wish
	}{
		{outcomes(ir.Equal), 0, &e.urgent}, {outcomes(ir.Greater), 1, &e.urgent}, {outcomes(ir.Less), -1, &e.urgent},
		{justAbove, 1, &e.later}, {justBelow, -1, &e.later},
	} {
		isGranted := d.hasSeen(goal.outcome)
		isOrder := d.site.Predicate != ir.Equal && d.site.Predicate != ir.Less|ir.Greater
		if !isOrder && goal.step != 0 && goal.queue == &e.urgent {
			isGranted = func() bool { return d.function.seen[d.site.ID]&outcomes(ir.Less|ir.Greater) != 0 }
		}
		if isGranted() || goal.queue == &e.later && d.t.Kind != ir.Int {
			continue
		}
		*goal.queue = appendWishes(*goal.queue, parent, e.towards(parent, d, d.a, beside(d.b.bits, goal.step, d.t)), isGranted)
		*goal.queue = appendWishes(*goal.queue, parent, e.towards(parent, d, d.b, beside(d.a.bits, -goal.step, d.t)), isGranted)
	}
}

func appendWishes(queue []wish, parent *entry, alternatives []setting, isGranted func() bool) []wish {
	for _, s := range alternatives {
		queue = append(queue, wish{parent: parent, settings: []setting{s}, isGranted: isGranted})
		if settings := parent.withTwins(s); len(settings) > 1 {
			queue = append(queue, wish{parent: parent, settings: settings, isGranted: isGranted})
		}
	}
	return queue
}

// withTwins adds to a setting the same change of the variables that the run has found equal to its variable.
func (e *entry) withTwins(s setting) []setting {
	settings := []setting{s}
	for _, d := range e.decisions {
		if d.a.source == 0 || d.b.source == 0 || d.a.source == d.b.source || d.a.bits != d.b.bits || s.bits == fresh {
			continue
		}
		a, b := e.variables[d.a.source-1], e.variables[d.b.source-1]
		if b.key == s.key {
			a, b = b, a
		}
		if a.key == s.key {
			settings = append(settings, setting{b.key, b.bits + s.bits - a.bits})
		}
	}
	return settings
}

// beside returns a value of a type that is a step above or below another.
func beside(bits uint64, step int64, t *ir.Type) uint64 {
	const pointerStep = 16
	switch t.Kind {
	case ir.Float:
		x := toFloat(bits, t.Bits)
		return fromFloat(x+float64(step)*max(1, math.Abs(x)), t.Bits)
	case ir.Pointer:
		if bits == 0 && step != 0 {
			return fresh
		}
		step *= pointerStep
	}
	return (bits + uint64(step)) & mask(t.Bits)
}

// towards returns settings of which any may give an operand of a decision another value.
func (e *explorer) towards(parent *entry, d decision, operand value, target uint64) (alternatives []setting) {
	if operand.source == 0 {
		return nil
	}
	v, t := parent.variables[operand.source-1], d.t
	add := func(bits uint64) {
		if bits != fresh {
			bits &= mask(v.width)
		}
		for _, s := range alternatives {
			if s.bits == bits {
				return
			}
		}
		if bits != v.bits {
			alternatives = append(alternatives, setting{v.key, bits})
		}
	}
	switch {
	case v.width == 1:
		add(v.bits ^ 1)
	case target == fresh:
		add(fresh)
	case t.Kind == ir.Float && v.kind == ir.Float:
		goal := toFloat(target, t.Bits)
		add(fromFloat(goal, v.width))
		add(fromFloat(toFloat(v.bits, v.width)+goal-toFloat(operand.bits, t.Bits), v.width))
	case t.Kind == ir.Float:
		add(uint64(int64(toFloat(target, t.Bits))))
	case v.kind == ir.Float:
		add(fromFloat(float64(signed(target, t.Bits)), v.width))
	case d.field.source == operand.source && d.field.bits == operand.bits && d.field.shift < 64:
		flipped := cmp.Or((operand.bits^target)&d.field.mask, d.field.mask)
		add(v.bits ^ flipped<<d.field.shift)
		add(v.bits + (target-operand.bits)<<d.field.shift)
		add(^v.bits)
	case v.bits == operand.bits:
		add(target)
		if target == 1 {
			add(^uint64(0)) // It may have been masked.
		}
	default:
		distance := uint64(signed(target-operand.bits, min(64, t.Bits)))
		add(v.bits + distance)
		add(v.bits - distance)
		add(v.bits ^ operand.bits ^ target)
		add(target)
		add(^v.bits)
	}
	return alternatives
}

// turnAtRandom returns settings that may change the outcome of a decision.
func (e *explorer) turnAtRandom(parent *entry, d decision) []setting {
	if d.settings != nil {
		return d.settings
	}
	operand, other := d.a, d.b.bits
	if d.a.source == 0 || d.b.source != 0 && e.rng.IntN(2) == 0 {
		operand, other = d.b, d.a.bits
	}
	target := beside(other, e.rng.Int64N(3)-1, d.t)
	if d.site.Op == ir.Switch {
		target = caseOf(d, e.rng.IntN(len(d.site.Blocks)))
	}
	v := parent.variables[operand.source-1]
	alternatives := e.towards(parent, d, operand, target)
	if v.kind == ir.Int {
		// The operand may be a field of the variable's bits.
		shift := e.rng.IntN(v.width)
		alternatives = append(alternatives, setting{v.key, v.bits ^ (operand.bits^target)<<shift})
	}
	if alternatives == nil {
		return nil
	}
	return []setting{alternatives[e.rng.IntN(len(alternatives))]}
}
