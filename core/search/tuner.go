package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A Tuner lets the caller own the loop: it asks for a point, measures that however it likes, and tells the
// cost. There is no cache, store or budget. A Tuner is for one goroutine, and must be closed.
type Tuner struct {
	run *askedRun
	// resume lets the strategy go on until it waits for a batch. It returns false once that has ended, with err.
	resume func() (struct{}, bool)
	stop   func()
	err    error
	// handedOut has the points that have been asked for, and whose costs have not been told.
	handedOut map[space.Hash]bool
	trials    []eval.Trial
}

// NewTuner starts a strategy on a space. Each point is to be told so many costs.
func NewTuner(def space.SpaceDef, strategy Strategy, objectives int, seed uint64) (*Tuner, error) {
	s, err := space.New(def)
	if err != nil {
		return nil, err
	}
	run := &askedRun{runBase: newRunBase(s, seed, []string{""}, "", math.NaN())}
	run.objectives = max(1, objectives)
	run.told = map[space.Hash]eval.Trial{}
	t := &Tuner{run: run, handedOut: map[space.Hash]bool{}}
	t.resume, t.stop = iter.Pull(func(pause func(struct{}) bool) {
		run.pause = pause
		runs := newRunSet(context.Background(), []Run{run}, func(string, []string, space.Point) error { return nil })
		defer runs.close()
		t.err = searchByObjectives(context.Background(), run, strategy)
	})
	return t, nil
}

// Close ends the strategy.
func (t *Tuner) Close() { t.stop() }

// Trials returns those that have been told, in that order.
func (t *Tuner) Trials() []eval.Trial { return t.trials }

// Ask returns a new point. A strategy proposes a batch at a time, and goes on once all of that has been told.
// Until then, further points are random. If no point is left, the error is a [Stop].
func (t *Tuner) Ask() (space.Point, error) {
	for !slices.ContainsFunc(t.run.batch, t.run.isOpen) {
		if _, goesOn := t.resume(); goesOn {
			continue
		}
		if t.err != nil && !isStopError(t.err) && !errors.Is(t.err, StopExhausted) {
			return space.Point{}, t.err
		}
		return space.Point{}, StopConverged
	}
	if i := slices.IndexFunc(t.run.batch, t.isNew); i >= 0 {
		return t.handOut(t.run.batch[i]), nil
	}
	const attempts = 100
	for range attempts {
		if p, ok := t.run.Draw(); ok && t.isNew(t.run.space.Normalize(p)) {
			return t.handOut(t.run.space.Normalize(p)), nil
		}
	}
	for p := range t.run.Untried() {
		if t.isNew(p) {
			return t.handOut(p), nil
		}
	}
	return space.Point{}, StopExhausted
}

func (t *Tuner) isNew(p space.Point) bool { return t.run.isOpen(p) && !t.handedOut[p.Hash()] }

func (t *Tuner) handOut(p space.Point) space.Point {
	t.handedOut[p.Hash()] = true
	return p.Clone()
}

// Tell takes the costs of a point that was asked for, one for each objective. They are minimised.
// With none, or with one that is not finite, the trial has failed.
func (t *Tuner) Tell(p space.Point, costs ...float64) error {
	p = t.run.space.Normalize(p)
	if !t.handedOut[p.Hash()] {
		return fmt.Errorf("the point %v was not asked for, or has been told already", p.Params)
	}
	if len(costs) != 0 && len(costs) != t.run.objectives {
		return fmt.Errorf("a point needs one cost for each of %d objectives, and not %d", t.run.objectives, len(costs))
	}
	trial := eval.Trial{Point: p, Cost: math.Inf(1)}
	isNotFinite := func(cost float64) bool { return math.IsNaN(cost) || math.IsInf(cost, 0) }
	switch {
	case len(costs) == 0 || slices.ContainsFunc(costs, isNotFinite):
		trial.Failure = &eval.Failure{Cause: eval.CauseObjective, Message: fmt.Sprintf("its costs are %v", costs)}
	case len(costs) == 1:
		trial.Cost = costs[0]
	default:
		trial.Cost = costs[0]
		trial.Costs = slices.Clone(costs)
	}
	delete(t.handedOut, p.Hash())
	t.run.told[p.Hash()] = trial
	t.trials = append(t.trials, trial)
	return t.run.tried.add(p.Hash(), trial)
}

// An askedRun is the [Run] of a Tuner. Its strategy is a coroutine, which pauses until its batch has been told.
type askedRun struct {
	*runBase
	batch   []space.Point
	told    map[space.Hash]eval.Trial
	pause   func(struct{}) bool
	repeats int
}

func (r *askedRun) isOpen(p space.Point) bool { return !r.tried.has(p.Hash()) }

func (r *askedRun) Remaining() int { return math.MaxInt - len(r.told) }

func (r *askedRun) Estimate(context.Context, ...space.Point) ([]float64, error) { return nil, nil }

func (r *askedRun) Evaluate(_ context.Context, points ...space.Point) (trials []eval.Trial, err error) {
	r.batch = nil
	for _, p := range points {
		err = cmp.Or(err, r.checkProposal(p))
		r.batch = append(r.batch, r.space.Normalize(p))
	}
	defer func() { r.batch = nil }()
	r.repeats++
	switch {
	case err != nil:
		return nil, err
	case r.repeats >= maxRepeats:
		return nil, stopError{StopConverged}
	case !slices.ContainsFunc(r.batch, r.isOpen):
	case r.pause(struct{}{}):
		r.repeats = 0
	default:
		return nil, stopError{StopInterrupted}
	}
	for _, p := range r.batch {
		trials = append(trials, r.told[p.Hash()])
	}
	return trials, nil
}
