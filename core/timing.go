package core

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core/stats"
)

const (
	// A timing is steady once the best few runs agree within steadyWithin. Noise
	// only ever adds time, so the slow runs say little.
	steadyRuns, steadyWithin = 3, 0.02
	maxRuns                  = 10
	// A point has lost if its best run is this far behind the leader: the first
	// share after one run, and the second after more. The warm-up is not counted.
	hopeless, behind = 1.0, 0.1
)

// A timer measures for an objective that uses time. It is nil for any other.
type timer struct {
	scorer *scorer
	// once gives each point a single run after its warm-up.
	once   bool
	mu     sync.Mutex
	leader float64
}

// lead tells the timer of a trial's cost.
func (t *timer) lead(cost float64) {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.leader = min(t.leader, cost)
	}
}

// quiet waits until nothing is being timed, and keeps it so until release.
func (t *timer) quiet(ctx context.Context, worker hand) (release func(), err error) {
	return t.lock(ctx, worker, false)
}

func (t *timer) lock(ctx context.Context, worker hand, alone bool) (unlock func(), err error) {
	if t == nil || isLoan(worker) {
		return func() {}, nil
	}
	return LockMachine(ctx, alone)
}

// measure runs a point alone until its cost is steady, or it has clearly lost.
// static holds the metrics of its build.
func (t *timer) measure(ctx context.Context, worker hand, request Request, static Metrics) (m measurement, err error) {
	unlock, err := t.lock(ctx, worker, true)
	if err != nil {
		return m, err
	}
	defer unlock()
	start := time.Now()
	// The first run may meet cold caches, and is the one in which the evaluator may learn
	// what the point reads. Its time says nothing.
	request.Timing = false
	if _, err := worker.Measure(ctx, request); err != nil {
		return m, err
	}
	request.Timing = true
	var (
		runs  []Metrics
		costs []float64
	)
	for !t.enough(costs) {
		metrics, err := worker.Measure(ctx, request)
		if err != nil {
			return m, err
		}
		// What the objective requires is asked of the medians, and not of each run.
		cost, failure := t.scorer.lenient().cost(static, metrics)
		if failure != nil {
			return measurement{Metrics: metrics}, nil
		}
		place, _ := slices.BinarySearch(costs, cost)
		runs = slices.Insert(runs, place, metrics)
		costs = slices.Insert(costs, place, cost)
	}
	m.Took = time.Since(start)
	m.Metrics = medians(runs[:min(len(runs), steadyRuns)])
	return m, nil
}

// enough takes the costs so far, in order.
func (t *timer) enough(costs []float64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	lost := func(share float64) bool { return costs[0] > t.leader+share*math.Abs(t.leader) }
	switch n := len(costs); n {
	case 0:
		return false
	case 1:
		return t.once || lost(hopeless)
	default:
		return lost(behind) || n == maxRuns || n >= steadyRuns && costs[steadyRuns-1]-costs[0] <= steadyWithin*math.Abs(costs[0])
	}
}

func medians(runs []Metrics) Metrics {
	values := map[string][]float64{}
	for _, run := range runs {
		for name, value := range run {
			values[name] = append(values[name], value)
		}
	}
	middle := Metrics{}
	for name := range values {
		middle[name] = stats.Median(values[name])
	}
	return middle
}
