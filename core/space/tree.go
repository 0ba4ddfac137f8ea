package space

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A space is a tree, whose nodes are partial points. The root is the zero
// Point. Each level decides its parameters, and then each child adds a phase.

// IsPoint reports whether a node has decided every active parameter. In a space with
// phases such a node is a point, and has children too.
func (s *Space) IsPoint(node Point) bool {
	return len(node.Params) == len(s.Params) || s.Grid.HasConditions() && len(s.Grid.Indices(node)) == len(s.Params)
}

// CheckNode says why a node is not one of the tree, if it is not.
func (s *Space) CheckNode(node Point) error {
	if s.IsPoint(node) {
		return s.Check(node)
	}
	at := s.Grid.Indices(node)
	decided := namesOf(s.Params[:len(at)])
	isUndecided := func(name string) bool { return !slices.Contains(decided, name) }
	if slices.ContainsFunc(sortedKeys(node.Params), isUndecided) || len(node.Sequence)+len(node.Parts) > 0 {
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
			next := slices.IndexFunc(s.Levels, func(l Level) bool { return l.End > len(prefix) })
			for at := range s.Grid.below(prefix, s.Levels[next].End, nil) {
				if !yield(s.Grid.Point(at)) {
					return
				}
			}
			return
		}
		if len(node.Sequence) >= s.MaxLength {
			return
		}
		for _, phase := range s.Phases {
			sequence := append(slices.Clip(node.Sequence), phase.Name)
			if !yield(Point{Sequence: sequence, Params: node.Params}) {
				return
			}
		}
	}
}

// Complete returns the point that a node stands for: its sequence as it is, and
// the valid values nearest to those of like for the parameters still open.
func (s *Space) Complete(node, like Point) Point {
	want := s.Grid.fill(node, s.Grid.Indices(like))
	node.Params = s.Grid.Point(s.Grid.Nearest(want)).Params
	return node
}
