package core

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A space is a tree, whose nodes are partial points. The root is the zero
// Point. Each level decides its parameters, and then each child adds a phase.

// IsPoint reports whether a node has decided every parameter. In a space with
// phases such a node is a point, and has children too.
func (s *Space) IsPoint(node Point) bool { return len(node.Params) == len(s.Params) }

// CheckNode says why a node is not one of the tree, if it is not.
func (s *Space) CheckNode(node Point) error {
	if s.IsPoint(node) {
		return s.Check(node)
	}
	at := s.Grid.Indices(node)
	if len(at) < len(node.Params) || len(node.Sequence)+len(node.Parts) > 0 {
		return errors.New("a node decides the parameters in their order, and all of them before a sequence")
	}
	for k, i := range at {
		if found, ok := s.Grid.Seek(at[:k], i, 1); !ok || found != i {
			return fmt.Errorf("parameter %s cannot be %s there", s.Params[k].Name, node.Params[s.Params[k].Name])
		}
	}
	return nil
}

// Children yields each valid way to decide the rest of the node's next level
// or, after the parameters, to add one phase.
func (s *Space) Children(node Point) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		if !s.IsPoint(node) {
			prefix := s.Grid.Indices(node)
			level := s.Levels[slices.IndexFunc(s.Levels, func(l Level) bool { return l.End > len(prefix) })]
			for at := range s.Grid.below(prefix, level.End, nil) {
				if !yield(s.Grid.Point(at)) {
					return
				}
			}
			return
		}
		for _, phase := range s.Phases {
			if len(node.Sequence) >= s.MaxLength || !yield(Point{Sequence: append(slices.Clip(node.Sequence), phase.Name), Params: node.Params}) {
				return
			}
		}
	}
}

// Complete returns the point that a node stands for: its sequence as it is, and
// the valid values nearest to those of like for the parameters still open.
func (s *Space) Complete(node, like Point) Point {
	node.Params = s.Grid.Point(s.Grid.Nearest(s.Grid.fill(node, s.Grid.Indices(like)))).Params
	return node
}

// A Census counts a space, level by level.
type Census struct {
	// Combinations and Valid count the points before and after the constraints.
	Combinations, Valid float64
	// Exact is false if Valid and the counts below are estimates.
	Exact  bool
	Levels []LevelCensus
}

// A LevelCensus is what one level adds to the tree, and what it removes.
type LevelCensus struct {
	Level
	// Nodes are those that pass the constraints checked so far.
	Nodes float64
	Cuts  []Cut
}

// A Cut is the combinations that one constraint removes and no earlier one did.
type Cut struct {
	// Constraint is empty for combinations that have no row.
	Constraint string
	Removed    float64
}

// Census may take some seconds on a large space. It leaves parts out.
func (s *Space) Census() Census {
	combinations := func(params []Param) float64 {
		product := 1.0
		for _, p := range params {
			product *= float64(p.Len())
		}
		return product
	}
	cuts, exact := s.Grid.solver.Census()
	left := combinations(s.Params)
	census := Census{Combinations: left * s.sequences(), Exact: exact}
	for _, level := range s.Levels {
		counted, unlisted := LevelCensus{Level: level}, 0.0
		for ; len(cuts) > 0 && cuts[0].Variable < level.End; cuts = cuts[1:] {
			if left = cuts[0].Left; cuts[0].Constraint < 0 {
				unlisted += cuts[0].Removed
			} else {
				counted.Cuts = append(counted.Cuts, Cut{s.Constraints[cuts[0].Constraint], cuts[0].Removed * s.sequences()})
			}
		}
		if unlisted > 0 {
			counted.Cuts = slices.Insert(counted.Cuts, 0, Cut{Removed: unlisted * s.sequences()})
		}
		if counted.Nodes = left / combinations(s.Params[level.End:]); level.First == level.End {
			counted.Nodes *= s.sequences()
		}
		census.Levels = append(census.Levels, counted)
	}
	census.Valid = left * s.sequences()
	return census
}
