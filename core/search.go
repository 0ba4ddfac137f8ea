package core

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"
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
	*ledger
	session *session
	site    *site
	result  *TargetResult

	repeats   int
	finalists []Trial
	// spent is the search's time with no cache and one worker, and thinking is
	// when the strategy last got an answer.
	spent    time.Duration
	thinking *time.Time
	// curve is kept only in a comparison.
	curve *Curve
	// over is the error that ended the search.
	over error
	// joint says that old points are answered after the budget is used up.
	joint bool
	// A search that takes turns with others calls pause when it has until trials.
	until int
	pause func()
	// confirmed holds the metrics of the points that have been built again.
	confirmed map[Hash]Metrics
	// replayed holds the points that may have been answered by an earlier run of the generation.
	replayed map[Hash]bool
	// finished says that its winner is known.
	finished bool
}

func outside(why error) error {
	return errors.New("the strategy proposed a point outside the space: " + why.Error())
}

// A strategyError is one that did not come from the strategy's run.
type strategyError struct{ error }

func (e strategyError) Unwrap() error { return e.error }

// searchTogether makes one call of Search, and records why each target stopped.
func searchTogether(ctx context.Context, strategy Strategy, searches []*search) error {
	var members []Run
	thinking := time.Now()
	for _, s := range searches {
		s.thinking, s.halt, s.joint, members = &thinking, ctx.Done(), isJoint(strategy), append(members, s)
	}
	share := searches[0].session.share
	if !isJoint(strategy) {
		share = func(string, []string, Point) error { return errors.New("only a joint strategy can share a point") }
	}
	run, team, err := runOver(members, share)
	defer team.close()
	if err != nil {
		return err
	}
	err = strategy.Search(ctx, run)
	for _, s := range searches {
		if _, over := errors.AsType[stopped](s.over); s.over != nil && !over {
			return s.over
		}
	}
	_, over := errors.AsType[stopped](err)
	end := StopConverged
	if !over && errors.Is(err, StopExhausted) {
		end = StopExhausted
	} else if err != nil && !over && ctx.Err() == nil {
		return strategyError{err}
	}
	for _, s := range searches {
		why := cmp.Or(s.over, context.Cause(ctx), error(stopped{end}))
		stop, ok := errors.AsType[stopped](why)
		if !ok {
			return why
		}
		if s.result.Stop = stop.reason; stop.reason == StopConverged && s.exhausted() {
			s.result.Stop = StopExhausted
		}
	}
	return nil
}

func (s *search) Evaluate(ctx context.Context, proposals ...Point) ([]Trial, error) {
	if s.over != nil && !s.answersOld(ctx) {
		return nil, s.over
	}
	s.spent += time.Since(*s.thinking)
	defer func() { *s.thinking = time.Now() }()
	queue := make([]*job, len(proposals))
	for i, p := range proposals {
		if err := s.space.Check(p); err != nil {
			s.over = strategyError{outside(err)}
			return nil, s.over
		}
		if queue[i] = newJob(s.space.normal(p)); s.off.has(sorting) {
			queue[i].cached = p.Hash()
		}
	}
	if len(queue) == 0 {
		s.repeats++
	}
	trials := make([]Trial, 0, len(queue))
	for s.over = s.limitReached(ctx); len(trials) < len(queue); {
		if s.over != nil && (!s.answersOld(ctx) || !s.has(queue[len(trials)].key)) {
			return nil, s.over
		}
		var err error
		if s.result.Trials >= s.until {
			s.pause()
		} else {
			var booked []Trial
			booked, err = s.advance(ctx, queue[len(trials):])
			trials = append(trials, booked...)
		}
		s.over = cmp.Or(err, s.limitReached(ctx))
	}
	if s.over != nil && (!s.answersOld(ctx) || len(queue) == 0) {
		return nil, s.over
	}
	return trials, nil
}

// answersOld reports whether a run that is over still gives the trials that it has.
func (s *search) answersOld(ctx context.Context) bool {
	return s.joint && ctx.Err() == nil && s.repeats < maxRepeats && (errors.Is(s.over, StopBudget) || errors.Is(s.over, StopExhausted) || s.atGoal())
}

// room is the number of new points that may be booked now.
func (s *search) room() int {
	if s.atGoal() {
		return 0
	}
	return min(s.Remaining(), s.until-s.result.Trials)
}

// advance answers the first jobs of a queue: all of them, unless the budget ends
// or one passes a limit. Jobs are booked in order, as if each had waited for
// the one before, so that the order in which workers finish changes nothing.
func (s *search) advance(ctx context.Context, queue []*job) (trials []Trial, err error) {
	var admitted []*job
	added := map[Hash]bool{}
	for _, j := range queue {
		if len(added) == s.room() && (!s.joint || !s.has(j.key) && !added[j.key]) {
			break
		}
		if old := s.has(j.key); old || !s.Pruned(j.point) {
			if admitted = append(admitted, j); !old {
				added[j.key] = true
			}
		}
	}
	// book goes on until a job is not done, or passes over such. It reports whether more are wanted.
	book := func(passOver bool) bool {
		for ; len(queue) > 0; queue = queue[1:] {
			switch j := queue[0]; {
			case s.room() == 0 && (!s.joint || !s.has(j.key)):
				return false
			case !s.has(j.key) && s.Pruned(j.point):
				s.repeats++
				trials = append(trials, Trial{Point: j.point, Cost: math.Inf(1), Failure: &Failure{Cause: CausePruned, Message: "a smaller point passed a limit"}})
			case j.done:
				trials, err = append(trials, j.Trial), cmp.Or(err, s.account(ctx, j))
			case !passOver:
				return err == nil
			}
		}
		return false
	}
	cut := s.batch(ctx, admitted, func() bool { return book(false) })
	book(cut != nil)
	return trials, cmp.Or(err, cut)
}

func (s *search) limitReached(ctx context.Context) error {
	switch size, _ := s.space.Size(); {
	case float64(len(s.tried)) >= size:
		return stopped{StopExhausted}
	case s.Remaining() == 0:
		return stopped{StopBudget}
	case s.repeats >= maxRepeats, s.atGoal():
		return stopped{StopConverged}
	}
	return context.Cause(ctx)
}

func (s *search) atGoal() bool { return len(s.finalists) > 0 && s.finalists[0].Cost <= s.site.goal }

func (s *search) Estimate(ctx context.Context, nodes ...Point) ([]float64, error) {
	if !s.session.Description.Estimates || s.over != nil {
		return nil, s.over
	}
	var costs []float64
	costs, s.over = s.estimate(ctx, nodes)
	return costs, s.over
}

// account books one proposal.
func (s *search) account(ctx context.Context, j *job) (err error) {
	var trial *Trial
	if s.has(j.key) {
		s.repeats++
	} else {
		trial, s.repeats = &j.Trial, 0
		s.result.Trials++
		if s.spent += j.took; s.curve != nil {
			s.curve.note(j.Cost, s.spent)
		}
		s.widenFront(j.Metrics, &j.point)
		if err = s.enter(j.key, j.Trial); j.Failure != nil {
			err = cmp.Or(err, s.noteFailure(ctx, j.Point, j.Failure))
		} else {
			s.rank(j.Trial)
			s.noteReplay(j)
		}
		err = cmp.Or(err, s.session.journal.note(s.target, j))
	}
	s.result.Counts.add(j)
	s.session.observe(s.event(trial), j)
	return err
}

func (s *search) event(trial *Trial) Event {
	event := Event{Target: s.target, Trial: trial, Trials: s.result.Trials, Spent: s.spent, Baseline: math.NaN(), Stop: s.result.Stop}
	if s.result.Baseline != nil {
		event.Baseline = s.result.Baseline.Objective
	}
	if event.Best = event.Baseline; len(s.finalists) > 0 && s.finalists[0].Cost < s.costToBeat() {
		event.Best = s.scorer.Value(s.finalists[0].Cost)
	}
	return event
}

func (s *search) costToBeat() float64 {
	if s.site.fallback == nil {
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
	s.timer.lead(t.Cost)
}
