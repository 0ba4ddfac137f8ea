package auto

import (
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// A plan is a point, with its sequence cut in pieces. The head runs on the whole
// target; the tail is where each part's own sequence will start from.
type plan struct {
	// fixed comes before the head, and no edit changes it. If it is not empty, it
	// has the space's decisions that were taken, and then the phase that follows them.
	fixed      []string
	head, tail []string
	params     map[string]core.Value
	// parts, once set, has their own sequences, which stand in for the tail.
	parts map[string][]string
	// cost includes the penalties of a plan that breaks a guard.
	cost float64
}

func (p plan) point() core.Point {
	if p.parts != nil {
		return core.Point{Sequence: slices.Concat(p.fixed, p.head), Params: p.params, Parts: p.parts}
	}
	return core.Point{Sequence: slices.Concat(p.fixed, p.head, p.tail), Params: p.params}
}

func (p plan) length() int { return len(p.head) + len(p.tail) }

// without returns p without the phase at i.
func (p plan) without(i int) plan {
	if i < len(p.head) {
		p.head = slices.Concat(p.head[:i], p.head[i+1:])
	} else {
		i -= len(p.head)
		p.tail = slices.Concat(p.tail[:i], p.tail[i+1:])
	}
	return p
}

// anchoredAt makes the plan ready for the space's decisions. They belong before the first phase of
// a portfolio, so a plan that has nothing else before that phase is given a fixed piece.
func (p plan) anchoredAt(portfolio plan, space *core.Space) plan {
	i := slices.Index(p.head, portfolio.head[0])
	if space.Decisions != nil && i >= 0 && space.Length(p.head[:i]) == 0 {
		p.fixed = p.head[:i+1]
		p.head = p.head[i+1:]
	}
	return p
}

// revised returns a plan that has a fixed piece with other decisions.
func (p plan) revised(revisions []revision) plan {
	p.fixed = slices.Clone(p.fixed)
	for _, r := range revisions {
		isNamed := func(phase string) bool { return slices.Contains(r.takeBack, phase) || slices.Contains(r.take, phase) }
		p.fixed = slices.DeleteFunc(p.fixed, isNamed)
		p.fixed = slices.Insert(p.fixed, len(p.fixed)-1, r.take...)
	}
	return p
}

// giving returns a plan in which the parts of some revisions all have one sequence.
func (p plan) giving(revisions []revision, sequence []string) plan {
	p.parts = maps.Clone(p.parts)
	for _, r := range revisions {
		for _, name := range r.parts {
			p.parts[name] = sequence
		}
	}
	return p
}

// scored returns p with the cost of its trial, and without its dormant phases.
func (p plan) scored(t core.Trial, penalties penalties) plan {
	p.cost = penalties.cost(t)
	if math.IsInf(p.cost, 1) || len(t.Trace) == 0 {
		return p
	}
	trace, sequence := t.Trace[len(p.fixed):], t.Point.Sequence[len(p.fixed):]
	cut := len(p.head)
	p.head = trace[:cut+1].ActiveOnly(sequence[:cut])
	if p.parts == nil {
		p.tail = trace[cut:].ActiveOnly(sequence[cut:])
	}
	return p
}

// A move changes a plan.
type move struct {
	edit
	inTail bool
	params map[string]core.Value
}

func (m move) apply(p plan) plan {
	switch {
	case m.params != nil:
		p.params = maps.Clone(p.params)
		maps.Copy(p.params, m.params)
	case m.inTail:
		p.tail = m.edit.apply(p.tail)
	default:
		p.head = m.edit.apply(p.head)
	}
	return p
}
