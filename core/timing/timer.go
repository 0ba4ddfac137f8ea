// Package timing measures what differs from run to run. A [Timer] repeats a trial until it is
// steady, a [Race] compares finalists, and [LockMachine] keeps other work away meanwhile.
package timing

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/stats"
)

const (
	// A timing is steady once the best few runs agree within steadyWithin. Noise
	// only ever adds time, so the slow runs say little.
	steadyRuns   = 3
	steadyWithin = 0.02
	maxRuns      = 10
	// A point is given up if its best run is behind the best trial by this share: after one
	// run, and after more. The warm-up is not counted.
	marginAfterOneRun   = 1.0
	marginAfterMoreRuns = 0.1
)

// A MeasureFunc runs a point once, as [eval.Evaluator.Measure] does.
type MeasureFunc func(ctx context.Context, request eval.Request) (eval.Metrics, error)

// A Timer decides how often each point of one search runs. It is safe for concurrent use.
type Timer struct {
	scorer *eval.Scorer

	mu       sync.Mutex
	bestCost float64
	runsOnce bool
}

// NewTimer returns a timer that watches the scorer's costs.
func NewTimer(scorer *eval.Scorer) *Timer {
	// What the objective requires is asked of the medians, and not of each run.
	return &Timer{scorer: scorer.WithoutRequire(), bestCost: math.Inf(1)}
}

// NoteCost tells the timer of a trial's cost, so that it can give up on points that are far behind.
func (t *Timer) NoteCost(cost float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bestCost = min(t.bestCost, cost)
}

// RunOnce gives each later point a single run after its warm-up.
func (t *Timer) RunOnce() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runsOnce = true
}

// Measure runs a point until its cost is steady, or it has clearly lost, and returns the medians
// of its best runs. static holds the metrics of its build. The caller must have the machine alone.
func (t *Timer) Measure(
	ctx context.Context, measure MeasureFunc, request eval.Request, static eval.Metrics,
) (metrics eval.Metrics, took time.Duration, err error) {
	start := time.Now()
	// The first run may meet cold caches, and is the one in which the evaluator may learn
	// what the point reads. Its time says nothing.
	request.Timing = false
	if _, err := measure(ctx, request); err != nil {
		return nil, 0, err
	}
	request.Timing = true
	var (
		runs  []eval.Metrics // in the order of their costs
		costs []float64
	)
	for !t.isEnough(costs) {
		run, err := measure(ctx, request)
		if err != nil {
			return nil, 0, err
		}
		cost, failure := t.scorer.Cost(static, run)
		if failure != nil {
			return run, 0, nil // Scoring the trial will meet the same failure.
		}
		place, _ := slices.BinarySearch(costs, cost)
		runs = slices.Insert(runs, place, run)
		costs = slices.Insert(costs, place, cost)
	}
	return medians(runs[:min(len(runs), steadyRuns)]), time.Since(start), nil
}

// isEnough takes the costs so far, the lowest first.
func (t *Timer) isEnough(costs []float64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	isBehind := func(margin float64) bool { return costs[0] > t.bestCost+margin*math.Abs(t.bestCost) }
	switch len(costs) {
	case 0:
		return false
	case 1:
		return t.runsOnce || isBehind(marginAfterOneRun)
	}
	isSteady := len(costs) >= steadyRuns && costs[steadyRuns-1]-costs[0] <= steadyWithin*math.Abs(costs[0])
	return isSteady || len(costs) == maxRuns || isBehind(marginAfterMoreRuns)
}

func medians(runs []eval.Metrics) eval.Metrics {
	values := map[string][]float64{}
	for _, run := range runs {
		for name, value := range run {
			values[name] = append(values[name], value)
		}
	}
	middle := eval.Metrics{}
	for name := range values {
		middle[name] = stats.Median(values[name])
	}
	return middle
}
