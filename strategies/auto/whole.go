package auto

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

const (
	// sweepShare is the chance that a move comes from the sweep.
	sweepShare = 0.6
	// sweepAgain is the chance that a finished sweep starts again.
	sweepAgain = 0.004
	// wholeOnlyShare is the chance that an edit of the head inserts a phase which needs the whole.
	wholeOnlyShare = 0.5
)

// A wholeSearch climbs by changes to what all parts have in common.
type wholeSearch struct {
	run   *pacedRun
	edits *editor
	// starts are those of the space that are tried as wholes.
	starts []core.Point
	plan   plan
	// tailShare is the share of edits that go to the tail.
	tailShare float64
	// pending holds moves that gained, but lost to another in their batch.
	pending []move
	// losers holds the moves that lost, in the last search of a plan with parts.
	losers []loser
	// sweep holds the moves still to be made in a pass over every value of every
	// parameter, and over every phase that is about one part.
	sweep []move
	tried map[core.Hash]bool
	// penalties let the search go through plans that break a guard.
	penalties penalties
}

type loser struct {
	move
	loss float64
}

func (w *wholeSearch) evaluate(ctx context.Context, plans []plan) ([]plan, error) {
	points := make([]core.Point, len(plans))
	for i, p := range plans {
		points[i] = p.point()
	}
	trials, err := w.run.Evaluate(ctx, points...)
	for i, t := range trials {
		plans[i] = plans[i].scored(t, w.penalties)
	}
	return plans, err
}

// bestStart returns the trial of the start that costs least.
func (w *wholeSearch) bestStart(ctx context.Context) (core.Trial, error) {
	starts := w.starts
	if len(starts) == 0 {
		starts = []core.Point{w.run.Space().Start}
	}
	trials, err := w.run.Evaluate(ctx, starts...)
	if err != nil {
		return core.Trial{}, err
	}
	byCost := func(a, b core.Trial) int { return cmp.Compare(w.penalties.cost(a), w.penalties.cost(b)) }
	return slices.MinFunc(trials, byCost), nil
}

// startFromBest goes on from the best of the starts, and returns what that gave its parts.
func (w *wholeSearch) startFromBest(ctx context.Context) (parts map[string][]string, err error) {
	best, err := w.bestStart(ctx)
	if err != nil {
		return nil, err
	}
	plans, err := w.evaluate(ctx, []plan{{head: best.Point.Sequence, params: best.Point.Params}})
	w.plan = plans[0]
	w.tried = map[core.Hash]bool{}
	w.losers = nil
	w.fillSweep()
	return best.Point.Parts, err
}

// sweepFirst has the next moves try the phases that are about some parts.
func (w *wholeSearch) sweepFirst(parts []string) {
	if w.plan.fixed != nil {
		return // They have a search of their own.
	}
	for _, phase := range w.run.Space().Phases {
		if slices.Contains(parts, phase.Part) {
			early := edit{at: w.run.Rand().Float64() / 2, insert: []string{phase.Name}}
			w.pending = append(w.pending, move{edit: early})
		}
	}
}

// search makes about so many trials. It fills its last batch, up to a number in all.
func (w *wholeSearch) search(ctx context.Context, trials, most int) error {
	w.losers = nil
	if len(w.sweep) == 0 {
		w.fillSweep()
	}
	for trials > 0 {
		batch := min(w.run.batch(), most)
		most -= batch
		if w.plan.fixed != nil {
			// Random edits of such a head seldom pay for the parts that they change.
			batch = min(batch, len(w.sweep)+len(w.pending))
		}
		if batch == 0 {
			break
		}
		if err := w.step(ctx, batch); err != nil {
			return err
		}
		trials -= batch
	}
	return nil
}

// step tries a batch of moves, and takes the best unless it loses.
func (w *wholeSearch) step(ctx context.Context, batch int) error {
	moves := make([]move, batch)
	plans := make([]plan, batch)
	merged, hasMerged := w.mergePending()
	for i := range moves {
		if i == 0 && hasMerged {
			plans[i] = merged
		} else {
			moves[i], plans[i] = w.propose()
		}
	}
	plans, err := w.evaluate(ctx, plans)
	if err != nil {
		return err
	}
	before, taken := w.plan, -1
	for i, p := range plans {
		w.edits.learn(moves[i].insert, p.point().Sequence, p.cost < before.cost)
		if p.cost < w.plan.cost || p.cost == w.plan.cost && p.length() < w.plan.length() || math.IsInf(w.plan.cost, 1) {
			w.plan = p
			taken = i
		}
	}
	for i, p := range plans {
		switch {
		case i == taken, i == 0 && hasMerged:
		case p.cost < before.cost:
			w.pending = append(w.pending, moves[i])
		case p.cost > before.cost && p.parts != nil && !math.IsInf(p.cost, 1):
			w.losers = append(w.losers, loser{moves[i], p.cost - before.cost})
		}
	}
	return nil
}

// mergePending returns the plan after all pending moves, if there are several. In a wide batch many
// moves gain, and most do so side by side.
func (w *wholeSearch) mergePending() (p plan, ok bool) {
	p = w.plan
	for _, m := range w.pending {
		p = m.apply(p)
	}
	p = w.completed(p)
	return p, len(w.pending) > 1 && w.take(p)
}

// completed returns a plan that moves have led to, with parameters that the space allows.
func (w *wholeSearch) completed(p plan) plan {
	p.params = w.run.Space().Complete(p.point(), w.plan.point()).Params
	return p
}

// take reports whether a plan is new and can be tried, and notes that it is about to be.
func (w *wholeSearch) take(p plan) bool {
	point := p.point()
	key := point.Hash()
	if w.tried[key] || w.run.Space().Length(point.Sequence) > w.edits.maxLength || w.run.Pruned(point) {
		return false
	}
	w.tried[key] = true
	return true
}

// takeRunnerUp returns the plan after one of the moves that lost least in the last search.
func (w *wholeSearch) takeRunnerUp() (p plan, ok bool) {
	const choices = 8
	if len(w.losers) == 0 {
		return p, false
	}
	slices.SortStableFunc(w.losers, func(a, b loser) int { return cmp.Compare(a.loss, b.loss) })
	chosen := w.losers[w.run.Rand().IntN(min(choices, len(w.losers)))]
	p = w.completed(chosen.apply(w.plan))
	return p, w.run.Space().Check(p.point()) == nil
}

// propose returns a move to a point that has not been tried. Where those near
// the plan are used up, it goes further afield.
func (w *wholeSearch) propose() (move, plan) {
	for attempt := 0; ; attempt++ {
		m := w.next()
		p := m.apply(w.plan)
		for range attempt / 8 {
			p = w.next().apply(p)
		}
		p = w.completed(p)
		if attempt > 50 || math.IsInf(w.plan.cost, 1) && attempt > 0 {
			drawn, ok := w.run.Draw()
			if !ok {
				drawn = w.run.Space().Start
			}
			return move{}, plan{head: drawn.Sequence, params: drawn.Params}
		}
		if w.take(p) {
			return m, p
		}
	}
}

func (w *wholeSearch) next() (m move) {
	rng := w.run.Rand()
	if len(w.pending) > 0 {
		m = w.pending[0]
		w.pending = w.pending[1:]
		return m
	}
	if len(w.sweep) == 0 && rng.Float64() < sweepAgain {
		w.fillSweep()
	}
	if len(w.sweep) > 0 && (w.plan.fixed != nil || rng.Float64() < sweepShare) {
		m = w.sweep[0]
		w.sweep = w.sweep[1:]
		return m
	}
	if w.plan.parts == nil && rng.Float64() < w.tailShare {
		return move{edit: w.edits.draw(w.edits.anywhere), inTail: true}
	}
	from := w.edits.general
	if rng.Float64() < wholeOnlyShare {
		from = slices.DeleteFunc(slices.Clone(from), func(phase string) bool { return !w.edits.wholeOnly[phase] })
	}
	return move{edit: w.edits.draw(from)}
}

func (w *wholeSearch) fillSweep() {
	rng := w.run.Rand()
	var params, phases []move
	space := w.run.Space()
	for k, i := range space.Grid.Indices(w.plan.point()) {
		if _, isActive := w.plan.params[space.Params[k].Name]; !isActive {
			continue
		}
		for _, step := range slices.Sorted(slices.Values(space.Grid.Steps(k, i))) {
			param := space.Params[k]
			params = append(params, move{params: map[string]core.Value{param.Name: param.At(step)}})
		}
	}
	if w.plan.fixed != nil {
		w.sweep = slices.Concat(params, w.appendingWholeOnly())
		return
	}
	for _, i := range rng.Perm(len(w.edits.specific)) {
		// A decision about a part must come early, before other phases take it.
		phases = append(phases, move{edit: edit{at: rng.Float64() / 2, insert: []string{w.edits.specific[i]}}})
	}
	w.sweep = slices.Concat(params, phases)
}

// appendingWholeOnly returns a move for each phase that needs the whole, which adds it to the head.
func (w *wholeSearch) appendingWholeOnly() (moves []move) {
	for _, phase := range w.edits.general {
		if w.edits.wholeOnly[phase] && !slices.Contains(w.plan.fixed, phase) {
			moves = append(moves, move{edit: edit{at: atEnd, insert: []string{phase}}})
		}
	}
	return moves
}
