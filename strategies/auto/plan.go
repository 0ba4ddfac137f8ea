package auto

import (
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// A plan is a point without parts, cut in two. The head runs on the whole
// target; the tail is where each part's own sequence will start from.
type plan struct {
	head, tail []string
	params     map[string]core.Value
	// cost includes the penalties of a plan that is broken: one that breaks a guard.
	cost   float64
	broken bool
}

func (p plan) point() core.Point {
	return core.Point{Sequence: slices.Concat(p.head, p.tail), Params: p.params}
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

// scored returns p with the cost of its trial, and without its dormant phases.
func (p plan) scored(t core.Trial, penalties penalties) plan {
	p.cost = penalties.cost(t)
	p.broken = t.Failure != nil
	if !math.IsInf(p.cost, 1) && len(t.Trace) > 0 {
		cut := len(p.head)
		p.head = t.Trace[:cut+1].ActiveOnly(t.Point.Sequence[:cut])
		p.tail = t.Trace[cut:].ActiveOnly(t.Point.Sequence[cut:])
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
