package history

import (
	"math"
	"slices"
	"sort"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
)

// A target is what the page shows of one.
type target struct {
	Name string
	// Baseline and Winner are NaN if there is none. Before the run has ended, Winner is the best trial.
	Baseline, Winner float64
	ShareOfGain      float64
	// Text is its paragraph of the summary.
	Text      string
	Functions *functionTable
	// BestSoFar is the point of the best trial, before the run has ended.
	BestSoFar *core.Point
	// result is nil before the run has ended.
	result *core.TargetResult
	// costs has each trial's, and NaN for a failure; sorted has those of the others.
	costs, sorted []float64
	objective     core.Objective
	// Front is set for a run with several objectives that has ended. objectives has those of each successful trial.
	Front      *core.Front
	objectives [][]float64
	rankStats
}

func newTarget(name string, run store.Run) *target {
	t := &target{Name: name, Baseline: math.NaN(), Winner: math.NaN(), objective: run.Objective}
	if baseline, ok := run.Baselines[name]; ok {
		t.Baseline = baseline
	}
	return t
}

func (t *target) setResult(result *core.TargetResult) {
	t.result = result
	t.Front = result.Pareto
	if result.Baseline != nil && result.Best != nil {
		t.Functions = newFunctionTable(result.Changes, result.Baseline.Metrics, result.Best.Metrics)
	}
	if result.Baseline != nil {
		t.Baseline = result.Baseline.Objective
	}
	if result.Best != nil {
		t.Winner = result.Best.Objective
	}
}

func (t *target) addCost(trial store.Trial) {
	cost := t.objective.Value(trial.Objective)
	t.costs = append(t.costs, cost)
	if t.result == nil && trial.Failure == nil && (t.BestSoFar == nil || cost < t.objective.Value(t.Winner)) {
		t.BestSoFar = &trial.Point
		t.Winner = trial.Objective
	}
	if trial.Objectives != nil {
		t.objectives = append(t.objectives, trial.Objectives)
	}
}

// sortCosts is called after the last trial.
func (t *target) sortCosts() {
	t.sorted = slices.DeleteFunc(slices.Sorted(slices.Values(t.costs)), math.IsNaN)
}

// gain is 0 where there is none, and for a target whose objective reads other metrics than the rest do.
func (t *target) gain() float64 {
	gain := t.objective.Value(t.Baseline) - t.objective.Value(t.Winner)
	if !(gain > 0) || t.result != nil && t.result.StandIns != nil {
		return 0
	}
	return gain
}

// rank gives equal costs the middle of their places.
func (t *target) rank(cost float64) float64 {
	end := sort.Search(len(t.sorted), func(i int) bool { return t.sorted[i] > cost })
	return float64(sort.SearchFloat64s(t.sorted, cost)+end) / 2 / float64(len(t.sorted))
}

func (t *target) Trials() int {
	if t.result != nil {
		return t.result.Trials
	}
	return len(t.costs)
}

// InWinner returns the value that the winner has for a factor, or whether it has that phase.
func (t *target) InWinner(name string) string {
	if t.result == nil || t.result.Best == nil || t.result.Best.Point == nil {
		return "-"
	}
	p := t.result.Best.Point
	if value, ok := p.Params[name]; ok {
		return value.String()
	}
	isUsed := slices.Contains(p.Sequence, name)
	for _, sequence := range p.Parts {
		isUsed = isUsed || slices.Contains(sequence, name)
	}
	if isUsed {
		return "active"
	}
	return "absent"
}

// HasInstances reports whether its trials are single runs on different inputs, which cannot be set side by side.
func (t *target) HasInstances() bool { return t.result != nil && t.result.Instances != nil }
