package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto"
)

// A waitingEvaluator remembers the builds of a real one. It can then stand for a machine that takes a fixed time for each.
type waitingEvaluator struct {
	core.Evaluator
	wait time.Duration

	mu     sync.Mutex
	builds map[core.Hash]*core.Build
	// calls counts those of Build.
	calls int
}

func (w *waitingEvaluator) Build(ctx context.Context, request core.Request) (build *core.Build, err error) {
	time.Sleep(w.wait)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls++
	key := request.Point.Hash()
	if w.builds[key] == nil {
		w.builds[key], err = w.Evaluator.Build(ctx, request)
	}
	return w.builds[key], err
}

// A milestone is a trial that has improved the best, with the time and the builds up to it.
type milestone struct {
	trial  int
	best   float64
	took   time.Duration
	builds int
}

// search runs auto on so many workers.
func (w *waitingEvaluator) search(ctx context.Context, config core.Config, workers int) (found []milestone, err error) {
	w.calls = 0
	start := time.Now()
	config.Workers = slices.Repeat([]core.Evaluator{w}, workers)
	config.Strategy = auto.New()
	config.Observe = func(event core.Event) {
		if event.Trial != nil && (found == nil || event.Best < found[len(found)-1].best) {
			w.mu.Lock()
			defer w.mu.Unlock()
			found = append(found, milestone{event.Trials, event.Best, time.Since(start), w.calls})
		}
	}
	_, err = core.Tune(ctx, config)
	return found, err
}

// waiting says how much sooner auto reaches a size on 64 workers than on one. One worker is charged only with its waits.
func waiting(ctx context.Context, _ string, files []string) error {
	fmt.Println("| File | Size | At trial | Seconds on one worker | On 64 | Times sooner |\n|---|--:|--:|--:|--:|--:|")
	for _, file := range files {
		if err := waitOn(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func waitOn(ctx context.Context, file string) (err error) {
	host, config, err := openLLVM(ctx, file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	w := &waitingEvaluator{Evaluator: config.Workers[0], builds: map[core.Hash]*core.Build{}}
	alone, err := w.search(ctx, config, 1)
	if err != nil {
		return err
	}
	// Many workers also build some points that one finds in the cache.
	if _, err := w.search(ctx, config, 64); err != nil {
		return err
	}
	w.wait = time.Duration(*wait * float64(time.Second))
	together, err := w.search(ctx, config, 64)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(alone, together, func(a, b milestone) bool { return a.trial == b.trial && a.best == b.best }) {
		return fmt.Errorf("%s: the search depends on the number of workers", file)
	}
	for _, within := range []int{*trials / 10, *trials / 3, *trials} {
		i, _ := slices.BinarySearchFunc(alone, within+1, func(m milestone, trial int) int { return m.trial - trial })
		one, many := *wait*float64(alone[i-1].builds), together[i-1].took.Seconds()
		fmt.Printf("| %s | %.0f | %d | %.0f | %.1f | %.1f |\n", file, alone[i-1].best, alone[i-1].trial, one, many, one/many)
	}
	return nil
}
