package space

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Neighbours yields, in random order, the points that are one move from p on a
// level. A move takes a parameter one of its [Grid.Steps], or deletes, swaps,
// inserts or replaces a phase. A point may come more than once.
func (s *Space) Neighbours(rng *rand.Rand, p Point, level Level) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		kinds := s.sequenceMoves(p)
		if level.First < level.End {
			kinds = s.paramMoves(p, level)
		}
		// The kinds take turns, or the few deletions would be lost among the insertions.
		orders := make([]lazyShuffle, len(kinds))
		for i, kind := range kinds {
			orders[i] = lazyShuffle{left: kind.count}
		}
		for moved := true; moved; {
			moved = false
			for _, i := range rng.Perm(len(kinds)) {
				if orders[i].left <= 0 {
					continue
				}
				moved = true
				neighbour, ok := kinds[i].apply(orders[i].next(rng))
				if ok && !yield(neighbour) {
					return
				}
			}
		}
	}
}

// A moveKind numbers its moves from 0.
type moveKind struct {
	count int
	apply func(move int) (Point, bool)
}

// paramMoves has a kind for each parameter of a level.
func (s *Space) paramMoves(p Point, level Level) []moveKind {
	var kinds []moveKind
	at := s.Grid.Indices(p)
	for k := level.First; k < level.End; k++ {
		if !s.Grid.Active(at, k) {
			continue
		}
		steps := s.Grid.Steps(k, at[k])
		apply := func(move int) (Point, bool) {
			moved, ok := s.Grid.Move(at, k, steps[move])
			return Point{Sequence: p.Sequence, Parts: p.Parts, Params: s.Grid.Point(moved).Params}, ok
		}
		kinds = append(kinds, moveKind{len(steps), apply})
	}
	return kinds
}

func (s *Space) sequenceMoves(p Point) []moveKind {
	old := p.Sequence
	phases := len(s.drawable)
	splice := func(at, removed int, added ...string) (Point, bool) {
		sequence := slices.Concat(old[:at], added, old[at+removed:])
		return Point{Sequence: sequence, Parts: p.Parts, Params: p.Params}, !slices.Equal(sequence, old)
	}
	remove := func(i int) (Point, bool) { return splice(i, 1) }
	swap := func(i int) (Point, bool) { return splice(i, 2, old[i+1], old[i]) }
	replace := func(i int) (Point, bool) { return splice(i/phases, 1, s.drawable[i%phases]) }
	insert := func(i int) (Point, bool) { return splice(i/phases, 0, s.drawable[i%phases]) }

	kinds := []moveKind{{len(old), remove}, {len(old) - 1, swap}, {len(old) * phases, replace}}
	if len(old) < s.MaxLength {
		kinds = append(kinds, moveKind{(len(old) + 1) * phases, insert})
	}
	return kinds
}

// A lazyShuffle returns the numbers below left in random order. It is a Fisher-Yates
// shuffle that pays only for the numbers that are taken.
type lazyShuffle struct {
	left int
	// moved holds each number that is not in its own place.
	moved map[int]int
}

func (s *lazyShuffle) next(rng *rand.Rand) int {
	if s.moved == nil {
		s.moved = map[int]int{}
	}
	place := rng.IntN(s.left)
	s.left--
	taken := s.at(place)
	s.moved[place] = s.at(s.left)
	return taken
}

func (s *lazyShuffle) at(place int) int {
	if number, ok := s.moved[place]; ok {
		return number
	}
	return place
}
