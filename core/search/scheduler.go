package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core/search/internal/pipeline"
)

const (
	// FirstTurn is the number of trials that each target gets before any has more. It has room for the starts.
	FirstTurn = 10
	// A later turn is a share of the target's trials so far, and long enough to repay
	// an evaluator for taking up its states.
	shortestTurn = 16
	turnShare    = 0.25
	// A target is expected to gain priorGain of its cost. That belief fades after priorTrials.
	priorGain   = 0.01
	priorTrials = 32
)

// A scheduler shares a run's time, or its total budget, among the targets. It searches them in
// rounds, and gives the next round to those whose expected gain is at least half of the highest.
// Without a time limit that follows from the trials alone, so the number of evaluators changes nothing.
type scheduler struct {
	session *tuneSession
	takers  []*pausableSearch
}

func newScheduler(t *tuneSession, searches []*targetSearch) *scheduler {
	s := &scheduler{session: t}
	for _, search := range searches {
		s.takers = append(s.takers, &pausableSearch{session: t, search: search})
	}
	// If not all get a turn, the largest do.
	slices.SortStableFunc(s.takers, func(a, b *pausableSearch) int {
		return cmp.Compare(b.weigh(math.Abs(b.search.target.baselineCost)), a.weigh(math.Abs(a.search.target.baselineCost)))
	})
	return s
}

// run goes on until ctx ends, the budget is spent, or every search has ended.
func (s *scheduler) run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var err error
	for err == nil && ctx.Err() == nil {
		round := s.planRound()
		if round == nil {
			break
		}
		err = s.session.forEach(s.session.contexts, len(round), math.MaxInt, func(i int, g *pipeline.EvaluatorGroup) error {
			return round[i].takeTurn(ctx, g)
		})
	}
	// One last turn lets each strategy learn that its run is over, and return.
	stop(stopError{StopBudget})
	for _, taker := range s.takers {
		taker.search.run.endOfTurn = math.MaxInt
		err = cmp.Or(err, taker.takeTurn(ctx, pipeline.NewEvaluatorGroup(s.session.Workers[0])))
	}
	return err
}

// planRound returns the searches of the next round, and sets the end of each one's turn.
func (s *scheduler) planRound() []*pausableSearch {
	left := cmp.Or(s.session.TotalBudget, math.MaxInt)
	highest := 0.0
	for _, taker := range s.takers {
		left -= taker.trials()
		if !taker.ended {
			highest = max(highest, s.expectedGain(taker))
		}
	}
	firstTurn := max(1, min(FirstTurn, left/len(s.takers)))
	var round []*pausableSearch
	for _, taker := range s.takers {
		if taker.ended || left == 0 || s.expectedGain(taker) < highest/2 {
			continue
		}
		turn := max(shortestTurn, int(turnShare*float64(taker.trials())))
		if taker.history == nil {
			turn = firstTurn
		}
		turn = min(turn, left)
		left -= turn
		taker.search.run.endOfTurn = taker.trials() + turn
		round = append(round, taker)
	}
	return round
}

// expectedGain is that of a second if the run has a time limit, and otherwise that of a trial.
// Gains grow about as the logarithm of the trials, so the next doubling should earn what the
// last did. A little of the whole gain stands in where that was nothing.
func (s *scheduler) expectedGain(taker *pausableSearch) float64 {
	history := taker.history
	if history == nil {
		return math.Inf(1)
	}
	now := history[len(history)-1]
	gainSince := func(cost float64) float64 {
		if gain := cost - now.bestCost; gain > 0 && !math.IsInf(gain, 1) {
			return gain
		}
		return 0
	}
	pastHalf := slices.IndexFunc(history, func(c checkpoint) bool { return 2*c.trials > now.trials })
	atHalf := history[max(0, pastHalf-1)]
	baseline := taker.search.target.baselineCost
	gain := gainSince(atHalf.bestCost) + gainSince(baseline)/8 + math.SmallestNonzeroFloat32

	trials := float64(max(1, now.trials))
	scale := math.Abs(now.bestCost)
	if math.IsInf(scale, 1) {
		scale = math.Abs(baseline)
	}
	if scale > 0 {
		gain += priorGain * scale * min(1, priorTrials/trials)
	}
	gain = taker.weigh(gain)
	if s.session.Time > 0 {
		return gain / max(taker.search.log.spent.Seconds(), trials*1e-3)
	}
	return gain / trials
}

// weigh returns what a cost of its target counts for, beside those of the others.
func (p *pausableSearch) weigh(cost float64) float64 {
	if weight := p.search.target.Weight; weight > 0 {
		return weight * cost
	}
	return cost
}
