package search

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// slightWeight is that of the objectives which a weighted sum is not about. They only break its ties.
const slightWeight = 0.01

var errOthersEnded = errors.New("the searches of the other weighted sums have ended")

// SearchWeightedSums lets a strategy that knows only one cost search for a front. It makes a search for each
// objective and one for all alike, and always lets the one go on that has had the fewest trials.
// In a sum, each objective is divided by its size in the first trial that succeeded.
func SearchWeightedSums(ctx context.Context, run Run, strategy Strategy) error {
	scales := new([]float64)
	var turns []*weightedRun
	for favoured := range run.Objectives() + 1 {
		w := &weightedRun{Run: run, weights: weightsFavouring(favoured, run.Objectives()), scales: scales}
		var stop func()
		w.resume, stop = iter.Pull(func(pause func(struct{}) bool) {
			w.pause = pause
			w.err = strategy.Search(ctx, w)
		})
		defer stop()
		turns = append(turns, w)
	}
	for len(turns) > 0 {
		w := slices.MinFunc(turns, func(a, b *weightedRun) int { return cmp.Compare(a.spent, b.spent) })
		if _, goesOn := w.resume(); goesOn {
			continue
		}
		if w.err != nil {
			return w.err
		}
		turns = slices.DeleteFunc(turns, func(other *weightedRun) bool { return other == w })
	}
	return nil
}

// weightsFavouring gives all objectives alike if favoured is none of them.
func weightsFavouring(favoured, objectives int) []float64 {
	if favoured == objectives {
		return slices.Repeat([]float64{1}, objectives)
	}
	weights := slices.Repeat([]float64{slightWeight}, objectives)
	weights[favoured] = 1
	return weights
}

// A weightedRun is the [Run] of one weighted sum. Its search is a coroutine, which pauses before each batch.
type weightedRun struct {
	Run
	weights []float64
	// scales is shared by all sums, and is empty until a trial has succeeded.
	scales *[]float64
	// spent counts the new points of its batches, and at least 1 for each batch.
	spent  int
	pause  func(struct{}) bool
	resume func() (struct{}, bool)
	// err is what its search has returned.
	err error
}

func (w *weightedRun) Objectives() int             { return 1 }
func (w *weightedRun) Baseline() float64           { return math.NaN() }
func (w *weightedRun) Over(...string) (Run, error) { return w, nil }

// Estimate has no answer, since a model gives the first objective alone.
func (w *weightedRun) Estimate(context.Context, ...space.Point) ([]float64, error) { return nil, nil }

func (w *weightedRun) Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error) {
	if !w.pause(struct{}{}) {
		return nil, errOthersEnded
	}
	before := w.Remaining()
	trials, err := w.Run.Evaluate(ctx, points...)
	w.spent += max(1, before-w.Remaining())
	for i, t := range trials {
		trials[i] = w.weigh(t)
	}
	return trials, err
}

func (w *weightedRun) weigh(t eval.Trial) eval.Trial {
	for _, cost := range t.Costs[min(len(*w.scales), len(t.Costs)):] {
		*w.scales = append(*w.scales, cmp.Or(math.Abs(cost), 1))
	}
	t.Cost = w.sum(t.Costs)
	t.Costs = nil
	t.Unguarded = nil
	t.Parts = slices.Clone(t.Parts)
	for i, part := range t.Parts {
		t.Parts[i].Cost = w.sum(part.Costs)
		t.Parts[i].Costs = nil
	}
	return t
}

// sum is +Inf for a failure, which has no costs.
func (w *weightedRun) sum(costs []float64) (sum float64) {
	if costs == nil {
		return math.Inf(1)
	}
	for i, cost := range costs {
		sum += w.weights[i] * cost / (*w.scales)[i]
	}
	return sum
}
