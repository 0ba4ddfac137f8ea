package core

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// A target's first turn has room for its starts. A later one is a share of its
	// trials so far, and long enough to repay a worker for taking up its states.
	firstTurn, shortestTurn, turnShare = 10, 16, 0.25
	// hope is the share of its cost that a target is expected to gain before it has
	// had hopeTrials.
	hope, hopeTrials = 0.01, 32
)

// A player is a search that shares the time or the budget with others. It runs in
// a goroutine of its own, and only during its turns.
type player struct {
	*search
	resume, paused chan struct{}
	ended          bool
	err            error
	// marks hold its best cost after each turn.
	marks []mark
}

type mark struct {
	trials int
	cost   float64
}

// takeTurns plays rounds until a limit is met. Without a time limit, who gets a turn
// follows from the trials alone, so the number of workers changes nothing.
func (s *session) takeTurns(ctx context.Context, abort func(error), searches []*search) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var players []*player
	for _, run := range searches {
		players = append(players, &player{search: run})
	}
	// If not all get a turn, the largest do.
	slices.SortStableFunc(players, func(a, b *player) int { return cmp.Compare(math.Abs(b.Baseline()), math.Abs(a.Baseline())) })
	for err == nil && ctx.Err() == nil {
		round := s.nextRound(players)
		if round == nil {
			break
		}
		err = s.inLanes(math.MaxInt, len(round), abort, func(i int, l *lane) error { return round[i].play(ctx, l) })
	}
	stop(stopped{StopBudget})
	for _, p := range players {
		p.until = math.MaxInt
		err = cmp.Or(err, p.play(ctx, laneOf(s.Workers[0])))
	}
	return err
}

// nextRound gives a turn to each player that is expected to earn at least half as
// much as the best.
func (s *session) nextRound(players []*player) (round []*player) {
	left, best := cmp.Or(s.TotalBudget, math.MaxInt), 0.0
	for _, p := range players {
		if left -= p.result.Trials; !p.ended {
			best = max(best, p.promise(s.Time > 0))
		}
	}
	first := max(1, min(firstTurn, left/len(players)))
	for _, p := range players {
		if p.ended || left == 0 || p.promise(s.Time > 0) < best/2 {
			continue
		}
		turn := min(left, max(shortestTurn, int(turnShare*float64(p.result.Trials))))
		if p.marks == nil {
			turn = min(left, first)
		}
		p.until, left, round = p.result.Trials+turn, left-turn, append(round, p)
	}
	return round
}

// promise is the gain to expect of a trial, or of a second. Gains grow about as the
// logarithm of the trials, so the next doubling should earn what the last did; a
// little of the whole gain stands in where that was nothing.
func (p *player) promise(bySecond bool) float64 {
	if p.marks == nil {
		return math.Inf(1)
	}
	now := p.marks[len(p.marks)-1]
	gainSince := func(cost float64) float64 {
		if gain := cost - now.cost; gain > 0 && !math.IsInf(gain, 1) {
			return gain
		}
		return 0
	}
	half := p.marks[max(0, slices.IndexFunc(p.marks, func(m mark) bool { return 2*m.trials > now.trials })-1)]
	trials, scale := float64(max(1, now.trials)), math.Abs(now.cost)
	if math.IsInf(scale, 1) {
		scale = math.Abs(p.Baseline())
	}
	gain := gainSince(half.cost) + gainSince(p.Baseline())/8 + math.SmallestNonzeroFloat32
	if scale > 0 {
		gain += hope * scale * min(1, hopeTrials/trials)
	}
	if bySecond {
		return gain / max(p.spent.Seconds(), trials*1e-3)
	}
	return gain / trials
}

// play lets the search go on in a lane until it pauses or ends.
func (p *player) play(ctx context.Context, l *lane) error {
	switch p.lane = l; {
	case p.ended:
		return nil
	case p.resume != nil:
		p.resume <- struct{}{}
	default:
		p.resume, p.paused = make(chan struct{}), make(chan struct{})
		p.pause = func() {
			p.paused <- struct{}{}
			<-p.resume
		}
		go func() {
			defer close(p.paused)
			p.err = p.session.searchParty(ctx, []*search{p.search})
		}()
	}
	_, more := <-p.paused
	now := mark{p.result.Trials, math.Inf(1)}
	if len(p.finalists) > 0 {
		now.cost = p.finalists[0].Cost
	}
	p.marks, p.ended = append(p.marks, now), !more
	return p.err
}
