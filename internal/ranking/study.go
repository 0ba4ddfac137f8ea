// Package ranking turns the runs of a comparison into scores, standings and tests.
//
// A [Study] is what was measured, and is what the store keeps. [New] makes a [Report] of it.
// Within a problem the samples are the runs, paired by seed. Over problems they are the problems.
package ranking

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
)

// A Study is a whole comparison. The names of its fields, and of those below it, are part of the store's format.
type Study struct {
	// Strategies are in the order in which the user named them.
	Strategies []string
	Problems   []*Problem
	// FinalOnly scores the end of each run, and not its whole course.
	FinalOnly bool
	Counts    cache.Counts
}

// A Problem holds the runs on one problem. Each strategy has equally many, or else a fault.
type Problem struct {
	Name      string
	Objective core.Objective
	// Tools is what the evaluator says of its tools, or of its table.
	Tools  string
	Budget Budget
	// Curves are by seed, then by strategy.
	Curves []search.Curve
	// Faults holds the error that put a strategy out, by its name.
	Faults map[string]string
	// SeedOffset was added to the seed of each curve.
	SeedOffset uint64
	Noise      Noise
	// HasRecordedTimes says that a trial's time is the table's, and not that of looking it up.
	HasRecordedTimes bool
	Baseline         Baseline
	// Front is set if the problem has several objectives. Objective is then their hypervolume.
	Front *Front
	// Methodology is set if the budget is that methodology's.
	Methodology *Methodology
}

// A Front says what a hypervolume is of.
type Front struct {
	Objectives string `json:"objectives"`
	// References has the reference point of each target.
	References [][]float64 `json:"references"`
}

// A Budget limits each run, by one of its fields or both. With a Time, scores are taken over that.
type Budget struct {
	Trials int
	Time   time.Duration
}

// Noise says how the measurements of one point differ.
type Noise string

// The kinds of noise.
const (
	NoNoise  Noise = "none"
	Repeats  Noise = "repeats"  // a trial gave one of a table's repeats, and results are the table's means
	Measured Noise = "measured" // each run measured for itself, and results were measured afresh
)

// CurvesOf returns those of one strategy, in the order of their seeds.
func (p *Problem) CurvesOf(strategy string) []search.Curve {
	return slices.DeleteFunc(slices.Clone(p.Curves), func(c search.Curve) bool { return c.Strategy != strategy })
}

// LongestRun returns the most trials that a run has.
func (p *Problem) LongestRun() int {
	most := 0
	for _, curve := range p.Curves {
		most = max(most, len(curve.Costs))
	}
	return most
}

// costAt returns a run's result at a place in its budget: after so many seconds, or so many trials.
func (b Budget) costAt(c search.Curve, place float64) float64 {
	if b.Time > 0 {
		return costAtTime(c, place)
	}
	return costAtTrial(c, place)
}

func costAtTrial(c search.Curve, trials float64) float64 { return c.After(int(trials)) }

func costAtTime(c search.Curve, seconds float64) float64 {
	limit := time.Duration(math.Ceil(seconds * 1e9))
	done := sort.Search(len(c.Spent), func(i int) bool { return c.Spent[i] > limit })
	if done == 0 {
		return math.Inf(1)
	}
	return c.After(done)
}

func mapSlice[A, B any](all []A, get func(A) B) []B {
	mapped := make([]B, len(all))
	for i, one := range all {
		mapped[i] = get(one)
	}
	return mapped
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func finiteOnly(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !isFinite(x) })
}
