package screening

import (
	"context"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/moves"
)

// These count trials of the whole.
const (
	// overrideGap is the distance between two turns of the parts. At most of them, their switches are only carried over.
	overrideGap = 12
	// The distance between two searches of those switches begins as that, and grows up to longestGap.
	longestGap = 96
	// Such a search may make one round for every trialsPerRound so far.
	trialsPerRound = 4
)

// A refiner gives the parts their turns. Overrides become a part of the point that the search of the whole goes on from.
// Listed switches do not, for they would tie it to the point that they were found for.
type refiner struct {
	run   core.Run
	width int
	// overriders and listed have the kinds of each sort.
	overriders []*overrider
	listed     []core.PartKind
	// trials counts those of the whole. nextTurn and nextSearch are values of it.
	trials, nextTurn, nextSearch int
	// whole is the best trial without listed switches, and last the outcome of the last search of those.
	whole, last core.Trial
	// isSettled says that this search gained nothing, and the whole has not changed since.
	isSettled bool
}

func newRefiner(run core.Run, batch int, kinds []core.PartKind) *refiner {
	r := &refiner{run: run, width: 2*batch - 1, nextTurn: overrideGap, nextSearch: overrideGap}
	for _, kind := range kinds {
		if len(kind.Switches) > 0 {
			r.listed = append(r.listed, kind)
		} else {
			r.overriders = append(r.overriders, &overrider{run, kind, map[string]map[moves.Move]float64{}})
		}
	}
	return r
}

// start tries the space's starts, and returns the best of them without listed switches.
func (r *refiner) start(ctx context.Context) (core.Trial, error) {
	starts := r.run.Space().Starts
	var plain []core.Point
	for _, start := range starts {
		p := start.Clone()
		maps.DeleteFunc(p.Parts, func(part string, _ []string) bool {
			return !slices.ContainsFunc(r.overriders, func(o *overrider) bool { return o.kind.Has(part) })
		})
		plain = append(plain, p)
	}
	hasParts := func(p core.Point) bool { return len(p.Parts) > 0 }
	if !slices.ContainsFunc(starts, hasParts) {
		starts = nil
	}
	trials, err := r.run.Evaluate(ctx, slices.Concat(starts, plain)...)
	if err != nil {
		return core.Trial{}, err
	}
	r.last = slices.MinFunc(trials, core.ByCost)
	r.whole = slices.MinFunc(trials[len(starts):], core.ByCost)
	return r.whole, nil
}

// note takes a trial that has made a group of moves from another.
func (r *refiner) note(from core.Trial, group []moves.Move, t core.Trial) {
	r.trials++
	r.offer(t)
	for _, o := range r.overriders {
		if len(group) == 1 && from.Failure == nil {
			o.note(from, group[0], t)
		}
	}
}

func (r *refiner) offer(t core.Trial) {
	if t.Cost < r.whole.Cost {
		r.whole = t
		r.isSettled = false
	}
}

// takeTurn does nothing unless one is due. It takes the trial that the search of the whole is at, and returns the one to go on from.
func (r *refiner) takeTurn(ctx context.Context, here core.Trial) (_ core.Trial, err error) {
	if r.trials < r.nextTurn || here.Failure != nil {
		return here, nil
	}
	r.nextTurn = r.trials + overrideGap
	for _, o := range r.overriders {
		here, err = o.override(ctx, here)
		if err != nil {
			return here, err
		}
		r.offer(here)
	}
	if r.trials < r.nextSearch {
		_, err = r.refine(ctx, 0)
		return here, err
	}
	r.nextSearch = r.trials + min(3*r.trials, longestGap)
	return here, r.searchSwitches(ctx)
}

func (r *refiner) searchSwitches(ctx context.Context) error {
	if r.isSettled || r.whole.Failure != nil {
		return nil
	}
	best, err := r.refine(ctx, r.trials/trialsPerRound)
	r.isSettled = best.Cost >= r.last.Cost
	r.last = best
	return err
}

// refine gives each part of the best whole the switches that it had last. It then turns each switch in order, for at most so many rounds.
func (r *refiner) refine(ctx context.Context, rounds int) (core.Trial, error) {
	best := r.whole
	for _, kind := range r.listed {
		s := newPartSearch(r.run, kind, best)
		carried := map[string][]edit{}
		for _, part := range best.Parts {
			if !kind.Has(part.Name) {
				continue
			}
			for _, name := range kind.Switches {
				had := slices.Contains(r.last.Point.Parts[part.Name], name)
				if had {
					carried[part.Name] = append(carried[part.Name], edit{name, true})
				}
				s.pending[part.Name] = append(s.pending[part.Name], []edit{{name, !had}})
			}
		}
		s.here = s.edited(best.Point, carried)
		if err := s.descend(ctx, rounds, r.width); err != nil {
			return best, err
		}
		best = s.best
	}
	return best, nil
}
