package host

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

// maxPoints is the most that one answer holds.
const maxPoints = 100_000

// answerWithPoints answers the questions that give points.
func answerWithPoints(run core.Run, q *wire.Question) ([]core.Point, error) {
	space := run.Space()
	rng := run.Rand()
	switch about := q.GetAbout().(type) {
	case *wire.Question_Sample:
		sample := func() (core.Point, bool) { return space.Sample(rng), true }
		return take(repeat(sample), 0, about.Sample), nil
	case *wire.Question_Draw:
		return take(repeat(run.Draw), 0, about.Draw), nil
	case *wire.Question_Untried:
		return take(run.Untried(), 0, about.Untried), nil
	case *wire.Question_Children:
		node := protocol.PointFromWire(about.Children.GetNode())
		if err := checkAll(space.CheckNode, node); err != nil {
			return nil, err
		}
		return take(space.Children(node), about.Children.GetSkip(), about.Children.GetLimit()), nil
	case *wire.Question_Neighbours:
		return neighbours(run, about.Neighbours)
	case *wire.Question_Mutate:
		p := protocol.PointFromWire(about.Mutate.GetPoint())
		if err := checkAll(space.Check, p); err != nil {
			return nil, err
		}
		return []core.Point{space.Mutate(rng, p, about.Mutate.GetRate())}, nil
	case *wire.Question_Cross:
		first, second := twoPoints(about.Cross, core.Point{})
		if err := checkAll(space.Check, first, second); err != nil {
			return nil, err
		}
		return []core.Point{space.Cross(rng, first, second)}, nil
	case *wire.Question_Complete:
		node, like := twoPoints(about.Complete, space.Start)
		if err := checkAll(space.Check, like); err != nil {
			return nil, err
		}
		whole := space.Complete(node, like)
		return []core.Point{whole}, checkAll(space.Check, whole)
	}
	return nil, errors.New("asked a question that this attune does not know; it needs a newer attune")
}

// twoPoints returns the first two of a message, with a fallback for each that is missing.
func twoPoints(in *wire.Points, fallback core.Point) (first, second core.Point) {
	points := append(protocol.PointsFromWire(in), fallback, fallback)
	return points[0], points[1]
}

// repeat yields what next returns, until that has no more.
func repeat(next func() (core.Point, bool)) iter.Seq[core.Point] {
	return func(yield func(core.Point) bool) {
		for {
			p, ok := next()
			if !ok || !yield(p) {
				return
			}
		}
	}
}

func take(points iter.Seq[core.Point], skip int64, limit int32) []core.Point {
	if limit <= 0 {
		return nil
	}
	var taken []core.Point
	for p := range points {
		if skip > 0 {
			skip--
			continue
		}
		taken = append(taken, p)
		if len(taken) == min(int(limit), maxPoints) {
			break
		}
	}
	return taken
}

// neighbours takes one from each level in turn.
func neighbours(run core.Run, q *wire.Neighbours) ([]core.Point, error) {
	space := run.Space()
	p := protocol.PointFromWire(q.GetPoint())
	if err := checkAll(space.Check, p); err != nil {
		return nil, err
	}
	var byLevel [][]core.Point
	for _, i := range run.Rand().Perm(len(space.Levels)) {
		level := space.Levels[i]
		if q.GetLevel() == "" || q.GetLevel() == level.Name {
			byLevel = append(byLevel, take(space.Neighbours(run.Rand(), p, level), 0, q.GetLimit()))
		}
	}
	if byLevel == nil && q.GetLevel() != "" {
		return nil, fmt.Errorf("asked for the level %q, which the space does not have", q.GetLevel())
	}
	return take(slices.Values(interleave(byLevel)), 0, q.GetLimit()), nil
}

func interleave(lists [][]core.Point) []core.Point {
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	var all []core.Point
	for i := range longest {
		for _, list := range lists {
			if i < len(list) {
				all = append(all, list[i])
			}
		}
	}
	return all
}
