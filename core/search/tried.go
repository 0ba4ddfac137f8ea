package search

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A triedSet knows which points of a space a run has tried, and which its trials have pruned.
type triedSet struct {
	space  *space.Space
	keys   map[space.Hash]struct{}
	limits []passedLimit
	// done, once closed, cuts a walk short: pruned points can be too many to pass over.
	done <-chan struct{}

	// The cursor walks the space once, and rests on the first untried point.
	cursor     *space.Point
	moveCursor func() (space.Point, bool)
	stopCursor func()
}

// A passedLimit holds, for each parameter of an [eval.Failure.Limit], the index of the value that passed it.
type passedLimit map[int]int

func newTriedSet(s *space.Space) *triedSet {
	return &triedSet{space: s, keys: map[space.Hash]struct{}{}}
}

func (t *triedSet) close() {
	if t.stopCursor != nil {
		t.stopCursor()
	}
	t.keys = nil
}

func (t *triedSet) count() int { return len(t.keys) }

// has takes the hash of a point in normal form.
func (t *triedSet) has(key space.Hash) bool {
	_, ok := t.keys[key]
	return ok
}

func (t *triedSet) hasPoint(p space.Point) bool { return t.has(t.space.Normalize(p).Hash()) }

// add takes a trial, which need not be new, and the hash of its point.
func (t *triedSet) add(key space.Hash, trial eval.Trial) error {
	if t.has(key) {
		return nil
	}
	t.keys[key] = struct{}{}
	if trial.Failure == nil || len(trial.Failure.Limit) == 0 {
		return nil
	}
	at := t.space.Grid.Indices(trial.Point)
	limit := passedLimit{}
	for _, name := range trial.Failure.Limit {
		k := t.space.ParamIndex(name)
		if k < 0 {
			names := strings.Join(trial.Failure.Limit, ", ")
			return fmt.Errorf("the evaluator reported a limit on %s, but there is no parameter %q", names, name)
		}
		limit[k] = at[k]
	}
	t.limits = append(t.limits, limit)
	return nil
}

func (t *triedSet) isPruned(node space.Point) bool {
	return len(t.limits) > 0 && t.isPastLimit(t.space.Grid.Indices(node))
}

// isPastLimit reports whether a prefix is at or past some limit: no lower in any
// of the limit's parameters, and equal in those that have no order.
func (t *triedSet) isPastLimit(prefix []int) bool {
	return slices.ContainsFunc(t.limits, func(limit passedLimit) bool {
		for k, i := range limit {
			// An open parameter can still be any of its values.
			low, high := 0, t.space.Params[k].Len()-1
			if k < len(prefix) {
				low, high = prefix[k], prefix[k]
			}
			if low < i || high > i && !t.space.Grid.Ordered(k) {
				return false
			}
		}
		return true
	})
}

// untried implements [Run.Untried].
func (t *triedSet) untried() iter.Seq[space.Point] {
	skip := func(prefix []int) bool { return isClosed(t.done) || t.isPastLimit(prefix) }
	return func(yield func(space.Point) bool) {
		for length := range t.space.MaxLength + 1 {
			for at := range t.space.Grid.AllExcept(skip) {
				if isClosed(t.done) || !t.yieldBelow(t.space.Grid.Point(at), length, yield) {
					return
				}
			}
		}
	}
}

// yieldBelow yields the untried points below a node whose sequences have the given length.
// It reports whether more are wanted.
func (t *triedSet) yieldBelow(node space.Point, length int, yield func(space.Point) bool) bool {
	if len(node.Sequence) == length {
		return t.hasPoint(node) || yield(node)
	}
	for child := range t.space.Children(node) {
		if !t.yieldBelow(child, length, yield) {
			return false
		}
	}
	return true
}

func (t *triedSet) firstUntried() (space.Point, bool) {
	if t.moveCursor == nil {
		t.moveCursor, t.stopCursor = iter.Pull(t.untried())
	}
	for t.cursor == nil || t.hasPoint(*t.cursor) || t.isPruned(*t.cursor) {
		p, ok := t.moveCursor()
		if !ok {
			return p, false
		}
		t.cursor = &p
	}
	return t.cursor.Clone(), true
}

// isExhausted reports whether every point is tried or pruned.
func (t *triedSet) isExhausted() bool {
	_, anyLeft := t.firstUntried()
	return !anyLeft && !t.space.HasParts && len(t.space.PartKinds) == 0 && !isClosed(t.done)
}
