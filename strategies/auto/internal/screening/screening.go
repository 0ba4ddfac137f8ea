// Package screening searches a space of many switches, most of which do nothing, such as a compiler's flags.
//
// It is a greedy descent that tries moves in groups. A group that leaves the cost as it was is dropped as dormant, and
// any other is halved. Later passes take the moves by what they last lost, and leave the dormant ones to large groups.
// From time to time the parts, such as files and functions, get switches of their own.
package screening

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/moves"
)

const (
	largestGroup = 16
	// A kick makes kickMoves of the nearMoves that lose least. The search ends after so many in a row have tried nothing new.
	kickMoves, nearMoves, idleKicks = 3, 32, 20
)

// Suits reports whether a space is one of many switches, with a start that leaves them alone.
func Suits(space *core.Space) bool {
	isWide := func(p core.Param) bool { return p.Len() > moves.MostValues || p.When != "" }
	def := space.Def()
	return space.HasManyParams() && len(def.Starts) > 0 && def.Rows == nil && !slices.ContainsFunc(def.Params, isWide)
}

type search struct {
	run   core.Run
	batch int
	here  core.Trial
	// loss has what each move last added to the cost. It is 0 for a dormant one.
	loss    map[moves.Move]float64
	refiner *refiner
}

// Search tries so many points at once.
func Search(ctx context.Context, run core.Run, batch int, withParts bool) (err error) {
	var kinds []core.PartKind
	if withParts {
		kinds = run.Space().PartKinds
	}
	s := &search{run: run, batch: batch, loss: map[moves.Move]float64{}, refiner: newRefiner(run, batch, kinds)}
	s.here, err = s.refiner.start(ctx)
	if err != nil {
		return err
	}
	if err := s.pass(ctx, s.firstMoves()); err != nil {
		return err
	}
	for idle := 0; idle < idleKicks; {
		if err := s.descend(ctx); err != nil {
			return err
		}
		for best := s.here; s.here.Cost >= best.Cost && idle < idleKicks; {
			remaining := run.Remaining()
			s.here = best
			if err := s.kick(ctx); err != nil {
				return err
			}
			idle++
			if run.Remaining() < remaining {
				idle = 0
			}
		}
	}
	return s.refiner.searchSwitches(ctx)
}

// firstMoves returns all in the evaluator's order. Those that take back a part of the best start are less likely to
// gain than its first ones.
func (s *search) firstMoves() []moves.Move {
	var back, others []moves.Move
	for _, m := range moves.From(s.run.Space(), s.here.Point) {
		if m.Value == s.run.Space().Start.Params[m.Param] {
			back = append(back, m)
		} else {
			others = append(others, m)
		}
	}
	return slices.Insert(others, min(2*nearMoves, len(others)), back...)
}

// descend makes passes until none gains. Those over the near moves are cheap, and come first.
func (s *search) descend(ctx context.Context) error {
	for count := nearMoves; ; {
		before := s.here.Cost
		ranked := s.ranked()
		if err := s.pass(ctx, ranked[:min(count, len(ranked))]); err != nil {
			return err
		}
		switch {
		case s.here.Cost < before:
			count = nearMoves
		case count >= len(ranked):
			return nil
		default:
			count *= 3
		}
	}
}

// kick leaves a local optimum, and descends among the near moves.
func (s *search) kick(ctx context.Context) error {
	ranked := s.ranked()
	near := ranked[:min(2*nearMoves, len(ranked))]
	var chosen []moves.Move
	for range min(kickMoves, len(near)) {
		chosen = append(chosen, near[s.run.Rand().IntN(len(near))])
	}
	p := moves.Apply(s.here.Point, chosen...)
	if s.run.Space().Check(p) != nil {
		return nil
	}
	trials, err := s.run.Evaluate(ctx, p)
	if err != nil || trials[0].Failure != nil {
		return err
	}
	s.here = trials[0]
	return s.pass(ctx, near[:min(nearMoves, len(near))])
}

// ranked returns the moves from here: those that have never been tried, then by their loss, then the dormant ones,
// and last those that failed.
func (s *search) ranked() []moves.Move {
	all := moves.From(s.run.Space(), s.here.Point)
	rank := func(m moves.Move) float64 {
		loss, isKnown := s.loss[m]
		if isKnown && loss == 0 {
			return math.MaxFloat64
		}
		return loss
	}
	slices.SortStableFunc(all, func(a, b moves.Move) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

// pass tries each of some moves once, and takes those that gain. Groups grow while they are dormant.
func (s *search) pass(ctx context.Context, pending []moves.Move) error {
	pending = slices.Clone(pending)
	var again [][]moves.Move
	size := 1
	for len(pending)+len(again) > 0 {
		var groups [][]moves.Move
		var points []core.Point
		for len(groups) < s.batch && len(pending)+len(again) > 0 {
			var group []moves.Move
			if len(again) > 0 {
				group, again = again[0], again[1:]
			} else {
				group, pending = takeGroup(pending, size)
			}
			group = slices.DeleteFunc(group, func(m moves.Move) bool { return s.here.Point.Params[m.Param] == m.Value })
			switch p := moves.Apply(s.here.Point, group...); {
			case len(group) == 0:
			case s.run.Space().Check(p) != nil:
				again = append(again, halves(group)...)
			default:
				groups = append(groups, group)
				points = append(points, p)
			}
		}
		trials, err := s.run.Evaluate(ctx, points...)
		if err != nil {
			return err
		}
		dormant := 0
		for i, t := range trials {
			s.refiner.note(s.here, groups[i], t)
			if t.Cost == s.here.Cost {
				dormant++
			}
		}
		if 2*dormant > len(trials) {
			size = min(2*size, largestGroup)
		} else if 4*dormant <= len(trials) {
			size = max(1, size/2)
		}
		again = append(s.learn(groups, trials), again...)
		s.here, err = s.refiner.takeTurn(ctx, s.here)
		if err != nil {
			return err
		}
	}
	return nil
}

// learn moves to the best of some trials, and returns the groups that need another.
func (s *search) learn(groups [][]moves.Move, trials []core.Trial) (again [][]moves.Move) {
	from, best := s.here, -1
	isTaken := func(i int) bool { return s.isBetter(trials[i], from) }
	for i := range trials {
		if isTaken(i) && (best < 0 || s.isBetter(trials[i], trials[best])) {
			best = i
		}
	}
	var gainers []moves.Move
	for i, group := range groups {
		loss := trials[i].Cost - from.Cost
		if trials[i].Failure != nil {
			loss = math.Inf(1)
		}
		for _, m := range group {
			if len(group) == 1 || loss == 0 {
				s.loss[m] = loss
			}
		}
		switch {
		case i == best:
			// Some of its moves may be of no use.
			var back []moves.Move
			for _, m := range group {
				back = append(back, moves.Move{Param: m.Param, Value: from.Point.Params[m.Param]})
				s.loss[back[len(back)-1]] = -loss
			}
			s.here = trials[i]
			if loss != 0 {
				again = append(again, halves(back)...)
			}
		case isTaken(i):
			gainers = append(gainers, group...)
		case loss != 0:
			again = append(again, halves(group)...)
		}
	}
	// The others that have gained mostly still do, and so are tried together.
	for len(gainers) > 0 {
		var group []moves.Move
		group, gainers = takeGroup(gainers, largestGroup)
		again = slices.Insert(again, 0, group)
	}
	return again
}

// isBetter prefers, at one cost, the point that changes less of the start. So a winner has only what matters.
func (s *search) isBetter(a, b core.Trial) bool {
	return a.Failure == nil && cmp.Or(cmp.Compare(a.Cost, b.Cost), s.changes(a.Point)-s.changes(b.Point)) < 0
}

func (s *search) changes(p core.Point) (count int) {
	for name, value := range s.run.Space().Start.Params {
		if p.Params[name] != value {
			count++
		}
	}
	return count
}

// takeGroup returns the first so many moves that are of different parameters, and the rest.
func takeGroup(pending []moves.Move, size int) (group, rest []moves.Move) {
	for _, m := range pending {
		isOfSame := func(other moves.Move) bool { return other.Param == m.Param }
		if len(group) < size && !slices.ContainsFunc(group, isOfSame) {
			group = append(group, m)
		} else {
			rest = append(rest, m)
		}
	}
	return group, rest
}

// halves returns none of a single move.
func halves[T any](group []T) [][]T {
	if len(group) < 2 {
		return nil
	}
	middle := len(group) / 2
	return [][]T{slices.Clone(group[:middle]), slices.Clone(group[middle:])}
}
