package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/cpuid/v2"

	"github.com/attune/attune/core/stats"
)

const (
	// A timing is steady once the best few runs agree within steadyWithin. Noise
	// only ever adds time, so the slow runs say little.
	steadyRuns, steadyWithin = 3, 0.02
	maxRuns                  = 10
	// A point has lost if its best run is this far behind the leader: the first
	// share after one run, and the second after more.
	hopeless, behind = 1.0, 0.1
)

// machine keeps timings apart from each other, and from the builds of timed
// runs. The mutex queues this process's workers, and a file lock the processes.
var machine sync.RWMutex

// A holder touches the lock's file, and one that has not for frozenAfter is taken to be stopped.
const frozenAfter = 10 * time.Second

// LockMachine waits for the machine: to have it alone for a timing, or to share it for a build.
func LockMachine(ctx context.Context, alone bool) (unlock func(), err error) {
	path := filepath.Join(os.TempDir(), fmt.Sprintf("attune-timing-%d.lock", os.Getuid()))
	file := flock.New(path)
	mutex, lock := machine.RLocker(), file.TryRLockContext
	if alone {
		mutex, lock = &machine, file.TryLockContext
	}
	mutex.Lock()
	for held := false; !held; {
		try, cancel := context.WithTimeout(ctx, time.Second)
		held, err = lock(try, 20*time.Millisecond)
		if cancel(); !held && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
			mutex.Unlock()
			return nil, err
		} else if info, err := os.Stat(path); !held && err == nil && time.Since(info.ModTime()) > frozenAfter {
			_ = os.Remove(path) // The next try makes another.
		}
	}
	touch := func() { _ = os.Chtimes(path, time.Time{}, time.Now()) } // At worst, timings overlap.
	touch()
	released := make(chan struct{})
	go func() {
		for tick := time.Tick(frozenAfter / 5); ; touch() {
			select {
			case <-tick:
			case <-released:
				return
			}
		}
	}()
	return func() {
		close(released)
		_ = file.Unlock() // Closing the file frees the lock, whatever it reports.
		mutex.Unlock()
	}, nil
}

// MachineKind is what times depend on, beside the code. Only those of one kind are compared.
func MachineKind() string {
	c := cpuid.CPU.Cache
	return fmt.Sprintf("%s %s, %d processors, caches of %d, %d and %d KiB", runtime.GOARCH, cpuid.CPU.BrandName, runtime.NumCPU(), c.L1D>>10, c.L2>>10, c.L3>>10)
}

// A timer measures for an objective that uses time. It is nil for any other.
type timer struct {
	scorer *scorer
	// once gives each point a single run.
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
	var (
		runs  []Metrics
		costs []float64
	)
	for start := time.Now(); !t.enough(costs); m.Took = time.Since(start) {
		metrics, err := worker.Measure(ctx, request)
		if err != nil {
			return m, err
		}
		cost, failure := t.scorer.cost(static, metrics)
		if failure != nil {
			return measurement{Metrics: metrics}, nil
		}
		place, _ := slices.BinarySearch(costs, cost)
		runs, costs = slices.Insert(runs, place, metrics), slices.Insert(costs, place, cost)
	}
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
