package viewer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core"
)

// snapshot returns the subject with the steps as they are now.
func (v *server) snapshot() Subject {
	v.editing.Lock()
	defer v.editing.Unlock()
	s := v.Subject
	s.Targets = slices.Clone(s.Targets)
	return s
}

func (v *server) show(ctx context.Context, q Query, _ func(any)) (any, error) {
	v.showing.Lock()
	defer v.showing.Unlock()
	targets := v.snapshot().Targets
	i := slices.IndexFunc(targets, func(t Target) bool { return t.Name == q.Target })
	if i < 0 {
		return nil, fmt.Errorf("there is no target %q; reload the page", q.Target)
	}
	if len(q.Steps) > maxSteps {
		return nil, fmt.Errorf("a target may have %d steps; go back to an earlier one, and go on from there", maxSteps)
	}
	p := targets[i].Point
	if v.Search == nil {
		return v.Show(ctx, q.Target, p)
	}
	if q.Replaces != nil && !slices.Equal(*q.Replaces, p.Sequence) {
		return nil, fmt.Errorf("another tab has changed the steps of %s; reload this one", q.Target)
	}
	p.Sequence = q.Steps
	views, err := v.Show(ctx, q.Target, p)
	if err == nil && q.Replaces != nil {
		v.editing.Lock()
		defer v.editing.Unlock()
		v.Targets[i].Point = p
	}
	return views, err
}

func (v *server) search(ctx context.Context, q Query, send func(any)) (any, error) {
	if q.Budget < 1 || !slices.Contains(v.Strategies, q.Strategy) {
		return nil, errors.New("a search needs a strategy from the list; choose one, and give it at least one trial")
	}
	if !v.searching.TryLock() {
		return nil, errors.New("a search is under way; stop it first")
	}
	defer v.searching.Unlock()
	var (
		lastSent time.Time
		best     []string
		bestCost = math.Inf(1)
	)
	return v.Search(ctx, q, v.stops, func(e core.Event) {
		if e.Trial != nil && e.Trial.Cost < bestCost {
			best = e.Trial.Trace.ActiveOnly(e.Trial.Point.Sequence)
			bestCost = e.Trial.Cost
		}
		if time.Since(lastSent) > progressInterval || e.Stop != "" {
			lastSent = time.Now()
			send(map[string]any{"trials": e.Trials, "baseline": e.Baseline, "best": e.Best, "sequence": best, "stop": e.Stop})
		}
	})
}

// stop reaches a search that waits for it, and no later one.
func (v *server) stop(context.Context, struct{}, func(any)) (any, error) {
	for !v.searching.TryLock() {
		select {
		case v.stops <- struct{}{}:
			return nil, nil
		case <-time.After(progressInterval):
		}
	}
	v.searching.Unlock()
	return nil, nil
}

// save writes the server's steps, which have the changes of every tab.
func (v *server) save(context.Context, struct{}, func(any)) (any, error) {
	v.editing.Lock()
	defer v.editing.Unlock()
	message, undo, err := v.Save(v.Steps())
	if err != nil {
		return nil, err
	}
	v.saveCount++
	v.saves = append(v.saves, pastSave{v.saveCount, undo})
	return map[string]any{"message": message, "number": v.saveCount}, nil
}

func (v *server) undoSave(_ context.Context, number int, _ func(any)) (any, error) {
	v.editing.Lock()
	defer v.editing.Unlock()
	last := len(v.saves) - 1
	if last < 0 || v.saves[last].number != number {
		return nil, errors.New("another tab has saved since, so the file is left as it is; undo further, and save again")
	}
	message, err := v.saves[last].undo()
	if err == nil {
		v.saves = v.saves[:last]
	}
	return message, err
}
