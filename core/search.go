package core

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// maxRepeats is how many proposals in a row may all be old before a
	// strategy is taken to have converged.
	maxRepeats = 10_000
	// maxFinalists is how many of the best trials may be tried as the winner.
	maxFinalists = 8
)

// A search is the [Run] of one strategy on one target.
type search struct {
	*pipeline
	session *session
	space   *spaceIndex
	rng     *rand.Rand
	result  *TargetResult

	budget    int
	tried     map[Hash]struct{}
	repeats   int
	finalists []Trial
	// over is the error that ended the search.
	over error
}

func newRand(seed uint64, target string) *rand.Rand {
	name := HashOf(target)
	return rand.New(rand.NewPCG(seed, binary.LittleEndian.Uint64(name[:])))
}

func (s *search) Space() *Space    { return s.space.Space }
func (s *search) Rand() *rand.Rand { return s.rng }
func (s *search) Remaining() int   { return s.budget - len(s.tried) }

// run lets the strategy search, and records why it stopped.
func (s *search) run(ctx context.Context, strategy Strategy) error {
	err := cmp.Or(strategy.Search(ctx, s), s.over, error(stopped{StopConverged}))
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = context.Cause(ctx)
	}
	stop, ok := errors.AsType[stopped](err)
	if !ok {
		return err
	}
	s.result.Stop = stop.reason
	return nil
}

func (s *search) Evaluate(ctx context.Context, proposals ...Point) ([]Trial, error) {
	if s.over != nil {
		return nil, s.over
	}
	points, keys, err := s.admit(proposals)
	if err != nil {
		s.over = err
		return nil, err
	}
	answers, err := s.batch(ctx, points, keys)
	trials := make([]Trial, len(answers))
	for i, a := range answers {
		if a.done {
			trials[i] = a.Trial
			err = cmp.Or(err, s.account(ctx, a, keys[i]))
		}
	}
	if s.over = cmp.Or(err, s.limitReached()); s.over != nil {
		return nil, s.over
	}
	return trials, nil
}

// admit returns the proposals in normal form, as far as the budget goes.
func (s *search) admit(proposals []Point) (points []Point, keys []Hash, err error) {
	added := map[Hash]bool{}
	for _, p := range proposals {
		if len(added) == s.Remaining() {
			break
		}
		if err := s.space.check(p); err != nil {
			return nil, nil, fmt.Errorf("the strategy proposed a point outside the space: %w", err)
		}
		p = s.space.normal(p)
		key := p.Hash()
		if _, old := s.tried[key]; !old {
			added[key] = true
		}
		points, keys = append(points, p), append(keys, key)
	}
	return points, keys, nil
}

func (s *search) limitReached() error {
	switch {
	case float64(len(s.tried)) >= s.space.size():
		return stopped{StopExhausted}
	case s.Remaining() == 0:
		return stopped{StopBudget}
	case s.repeats >= maxRepeats:
		return stopped{StopConverged}
	}
	return nil
}

// account books one proposal. Proposals are booked in the order they were
// made, so that the order in which workers finish changes nothing.
func (s *search) account(ctx context.Context, a answer, key Hash) (err error) {
	var trial *Trial
	if _, old := s.tried[key]; old {
		s.repeats++
	} else {
		s.tried[key], s.repeats = struct{}{}, 0
		s.result.Trials++
		trial = &a.Trial
		if a.Failure != nil {
			err = s.noteFailure(ctx, a.Point, a.Failure)
		} else {
			s.rank(a.Trial)
		}
	}
	s.session.observe(s.event(trial), &a)
	return err
}

func (s *search) event(trial *Trial) Event {
	event := Event{Target: s.target, Trial: trial, Trials: s.result.Trials, Baseline: math.NaN(), Stop: s.result.Stop}
	if s.result.Baseline != nil {
		event.Baseline = s.result.Baseline.Objective
	}
	if event.Best = event.Baseline; len(s.finalists) > 0 && s.finalists[0].Cost < s.costToBeat() {
		event.Best = s.scorer.Value(s.finalists[0].Cost)
	}
	return event
}

func (s *search) costToBeat() float64 {
	if s.result.Baseline == nil {
		return math.Inf(1)
	}
	return s.scorer.Value(s.result.Baseline.Objective)
}

// rank keeps the best trials with distinct code. The earlier of two equals
// stays ahead.
func (s *search) rank(t Trial) {
	if !t.code.IsZero() && slices.ContainsFunc(s.finalists, func(f Trial) bool { return f.code == t.code }) {
		return
	}
	place := len(s.finalists)
	for place > 0 && t.Cost < s.finalists[place-1].Cost {
		place--
	}
	s.finalists = slices.Insert(s.finalists, place, t)
	s.finalists = s.finalists[:min(len(s.finalists), maxFinalists)]
}
