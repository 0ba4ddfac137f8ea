package auto

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

const (
	// cutSlack is the share of the cost that a longer tail may add.
	cutSlack = 0.01
	// sweepShare is the chance that a move comes from the sweep.
	sweepShare = 0.6
	// sweepAgain is the chance that a finished sweep starts again.
	sweepAgain = 0.004
	// wholeOnlyShare is the chance that an edit of the head inserts a phase which needs the whole.
	wholeOnlyShare = 0.5
)

// A wholeSearch climbs among points without parts.
type wholeSearch struct {
	run   core.Run
	edits *editor
	batch int
	// starts are those of the space that are tried as wholes.
	starts []core.Point
	plan   plan
	// tailShare is the share of edits that go to the tail.
	tailShare float64
	// pending holds moves that gained, but lost to another in their batch.
	pending []move
	// sweep holds the moves still to be made in a pass over every value of every
	// parameter, and over every phase that is about one part.
	sweep []move
	tried map[core.Hash]bool
	// penalties let the search go through plans that break a guard.
	penalties penalties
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
	w.fillSweep()
	return best.Point.Parts, err
}

// penalise makes some parts' faults dearer. If a start is then better than the plan, the
// search begins again from that.
func (w *wholeSearch) penalise(ctx context.Context, faulty []string) error {
	for _, name := range faulty {
		w.penalties[name]++
	}
	plans, err := w.evaluate(ctx, []plan{w.plan})
	if err != nil {
		return err
	}
	w.plan = plans[0]
	best, err := w.bestStart(ctx)
	if err != nil {
		return err
	}
	if w.penalties.cost(best) >= w.plan.cost {
		w.sweepFirst(faulty)
		return nil
	}
	if _, err := w.startFromBest(ctx); err != nil {
		return err
	}
	if err := w.cut(ctx); err != nil {
		return err
	}
	return w.prune(ctx)
}

// sweepFirst has the next moves try the phases that are about some parts.
func (w *wholeSearch) sweepFirst(parts []string) {
	for _, phase := range w.run.Space().Phases {
		if slices.Contains(parts, phase.Part) {
			early := edit{at: w.run.Rand().Float64() / 2, insert: []string{phase.Name}}
			w.pending = append(w.pending, move{edit: early})
		}
	}
}

// sweepParamsFirst has the next moves try every value of every parameter.
func (w *wholeSearch) sweepParamsFirst() {
	for len(w.sweep) > 0 && w.sweep[0].params != nil {
		w.pending = append(w.pending, w.sweep[0])
		w.sweep = w.sweep[1:]
	}
}

// cut makes the tail as long as it can be at little cost, by moving the late
// phases that need the whole target forward to an earlier one.
func (w *wholeSearch) cut(ctx context.Context) error {
	var plans []plan
	sequence := w.plan.head
	for i := range len(sequence) + 1 {
		if i > 0 && !w.edits.wholeOnly[sequence[i-1]] || i < len(sequence) && w.edits.wholeOnly[sequence[i]] {
			continue
		}
		p := plan{head: slices.Clone(sequence[:i]), params: w.plan.params}
		for _, phase := range sequence[i:] {
			if w.edits.wholeOnly[phase] {
				p.head = append(p.head, phase)
			} else {
				p.tail = append(p.tail, phase)
			}
		}
		plans = append(plans, p)
	}
	plans, err := w.evaluate(ctx, plans)
	if err != nil {
		return err
	}
	// The last plan is the sequence as it was, so there is always one.
	limit := w.plan.cost + cutSlack*math.Abs(w.plan.cost)
	w.plan = plans[max(0, slices.IndexFunc(plans, func(p plan) bool { return p.cost <= limit }))]
	return nil
}

// prune tries the plan without each of its phases, from the last to the first.
// Most can go, and every later trial is the quicker for it.
func (w *wholeSearch) prune(ctx context.Context) error {
	for end := w.plan.length(); end > 0; end = min(end-w.batch, w.plan.length()) {
		var plans []plan
		for i := end - 1; i >= max(0, end-w.batch); i-- {
			plans = append(plans, w.plan.without(i))
		}
		plans, err := w.evaluate(ctx, plans)
		if err != nil {
			return err
		}
		limit, together := w.plan.cost, w.plan
		for i, p := range plans {
			if p.cost <= limit {
				together = together.without(end - 1 - i)
			}
		}
		if together.length() < w.plan.length()-1 {
			all, err := w.evaluate(ctx, []plan{together})
			if err != nil {
				return err
			}
			plans = append(all, plans...)
		}
		best := slices.MinFunc(plans, func(a, b plan) int { return cmp.Compare(a.cost, b.cost) })
		if best.cost <= limit {
			w.plan = best
		}
	}
	return nil
}

// step tries a batch of moves, and takes the best unless it loses.
func (w *wholeSearch) step(ctx context.Context) error {
	moves := make([]move, w.batch)
	plans := make([]plan, w.batch)
	for i := range moves {
		moves[i], plans[i] = w.propose()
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
		if i != taken && p.cost < before.cost {
			w.pending = append(w.pending, moves[i])
		}
	}
	return nil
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
		p.params = w.run.Space().Complete(p.point(), w.plan.point()).Params
		if attempt > 50 || math.IsInf(w.plan.cost, 1) && attempt > 0 {
			drawn, ok := w.run.Draw()
			if !ok {
				drawn = w.run.Space().Start
			}
			return move{}, plan{head: drawn.Sequence, params: drawn.Params}
		}
		key := p.point().Hash()
		if !w.tried[key] && p.length() <= w.edits.maxLength && !w.run.Pruned(p.point()) {
			w.tried[key] = true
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
	if len(w.sweep) > 0 && rng.Float64() < sweepShare {
		m = w.sweep[0]
		w.sweep = w.sweep[1:]
		return m
	}
	if rng.Float64() < w.tailShare {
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
		for _, step := range slices.Sorted(slices.Values(space.Grid.Steps(k, i))) {
			param := space.Params[k]
			params = append(params, move{params: map[string]core.Value{param.Name: param.At(step)}})
		}
	}
	for _, i := range rng.Perm(len(w.edits.specific)) {
		// A decision about a part must come early, before other phases take it.
		phases = append(phases, move{edit: edit{at: rng.Float64() / 2, insert: []string{w.edits.specific[i]}}})
	}
	w.sweep = slices.Concat(params, phases)
}
