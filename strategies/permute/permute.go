// Package permute tries orders of a list of phases, each used once.
package permute

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

// Strategy holds the options.
type Strategy struct {
	Phases []string `json:"phases" doc:"The phases to order; one that is listed twice runs twice. Unset, they are the start's active ones."`
	Batch  int      `json:"batch" min:"1" max:"1000" doc:"Points tried at once."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Batch: 8} }

// patience is how many moves in a row may lead to tried orders before it takes the next in the dictionary.
const patience = 30

// Search implements [core.Strategy]. It moves phases of the best order so far. Where that
// finds nothing new it takes the orders in turn, so that it ends having tried them all.
// Without a list there is nothing to order, and it draws points at random.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	first := core.Point{Sequence: s.Phases, Params: run.Space().Start.Params}
	if s.Phases == nil {
		start, err := run.Evaluate(ctx, run.Space().Start)
		if err != nil {
			return err
		}
		first.Sequence = start[0].Trace.ActiveOnly(start[0].Point.Sequence)
	} else if err := run.Space().Check(first); err != nil {
		return usage.Errorf("the option phases does not fit: %v", err)
	}
	trials, err := run.Evaluate(ctx, first)
	if err != nil {
		return err
	}
	o := &orders{run: run, next: slices.Sorted(slices.Values(first.Sequence))}
	best := trials[0]
	for {
		var batch []core.Point
		for range s.Batch {
			if p, ok := o.propose(best.Point); ok {
				batch = append(batch, p)
			}
		}
		if batch == nil {
			return nil
		}
		trials, err := run.Evaluate(ctx, batch...)
		if err != nil {
			return err
		}
		// Of equal costs the newest wins, so that the search moves along a plateau.
		best = slices.MinFunc(append(trials, best), core.ByCost)
	}
}

type orders struct {
	run core.Run
	// next is the next order in the dictionary, unless ended.
	next  []string
	ended bool
}

func (o *orders) propose(best core.Point) (core.Point, bool) {
	rng, n := o.run.Rand(), len(o.next)
	if n == 0 {
		return o.run.Draw()
	}
	p := best.Clone()
	for range patience {
		from, to := rng.IntN(n), rng.IntN(n)
		phase := p.Sequence[from]
		p.Sequence = slices.Insert(slices.Delete(p.Sequence, from, from+1), to, phase)
		p.Params = o.run.Space().Mutate(rng, p, 1/float64(1+len(p.Params))).Params
		if !o.run.Tried(p) && !o.run.Pruned(p) {
			return p, true
		}
	}
	p.Params = best.Params
	for !o.ended {
		p.Sequence = slices.Clone(o.next)
		if !o.run.Tried(p) && !o.run.Pruned(p) {
			return p, true
		}
		o.ended = !nextPermutation(o.next)
	}
	return p, false
}

// nextPermutation makes a list the next of its orders in the dictionary, if there is one.
func nextPermutation(list []string) bool {
	i := len(list) - 2
	for i >= 0 && list[i] >= list[i+1] {
		i--
	}
	if i < 0 {
		return false
	}
	j := len(list) - 1
	for list[j] <= list[i] {
		j--
	}
	list[i], list[j] = list[j], list[i]
	slices.Reverse(list[i+1:])
	return true
}
