// Package cube shows any space as a unit cube, for strategies that work on vectors of real numbers.
//
// A parameter is one coordinate, its place on its scale. A permutation has one for each item, and is the order
// of those. A sequence has one for each of its places, which chooses a phase or none.
package cube

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// patience is how many generations in a row may have no new point before a population counts as stuck.
const patience = 5

// A Cube stands for the space of one run.
type Cube struct {
	run   core.Run
	space *core.Space
	// phases are the choices at each of a sequence's places, the first of which is none.
	phases []string
	places int
	// idle counts the generations since the last new point.
	idle     int
	hasBegun bool
}

// A Member is a vector, with the trial of its point.
type Member struct {
	X []float64
	core.Trial
}

// ByCost orders members, the best first.
func ByCost(a, b Member) int { return core.ByCost(a.Trial, b.Trial) }

// New leaves room for sequences a quarter longer than the start's, if that has one.
func New(run core.Run) *Cube {
	space := run.Space()
	c := &Cube{run: run, space: space, phases: append([]string{""}, space.DrawablePhases()...)}
	c.places = min(space.MaxLength, cmp.Or((5*len(space.Start.Sequence)+3)/4, space.MaxLength))
	return c
}

// Begin evaluates a new population: the space's starts if it is the first, and new points at random.
// It returns none once every point has been tried.
func (c *Cube) Begin(ctx context.Context, size int) ([]Member, error) {
	var points []core.Point
	if !c.hasBegun {
		points = slices.Clone(c.space.Starts)
	}
	for len(points) < size {
		p, ok := c.run.Draw()
		if !ok {
			return nil, nil
		}
		points = append(points, p)
	}
	c.hasBegun = true
	c.idle = 0
	trials, err := c.run.Evaluate(ctx, points...)
	var members []Member
	for _, t := range trials {
		members = append(members, Member{c.encode(t.Point), t})
	}
	return members, err
}

// Evaluate tries one generation. Each vector stands for the valid point nearest to it.
func (c *Cube) Evaluate(ctx context.Context, vectors [][]float64) ([]Member, error) {
	var points []core.Point
	c.idle++
	for _, x := range vectors {
		p := c.decode(x)
		if !c.run.Tried(p) && !c.run.Pruned(p) {
			c.idle = 0
		}
		points = append(points, p)
	}
	trials, err := c.run.Evaluate(ctx, points...)
	var members []Member
	for i, t := range trials {
		members = append(members, Member{vectors[i], t})
	}
	return members, err
}

// IsStuck reports whether the population has stopped finding new points.
func (c *Cube) IsStuck() bool { return c.idle >= patience }

// Mirror folds a coordinate back into the cube, as if its faces were mirrors.
func Mirror(x float64) float64 { return math.Abs(math.Remainder(x, 2)) }

// encode gives an inactive parameter a place at random, so that a population has all of its values.
func (c *Cube) encode(p core.Point) (x []float64) {
	at := c.space.Grid.Indices(p)
	for k, param := range c.space.Params {
		if !c.space.Grid.Active(at, k) {
			at[k] = param.IndexAt(c.run.Rand().Float64())
		}
		if param.Permutation == nil {
			x = append(x, param.Place(at[k]))
			continue
		}
		keys := make([]float64, len(param.Permutation))
		for place, item := range param.Order(at[k]) {
			keys[item] = middleOf(place, len(keys))
		}
		x = append(x, keys...)
	}
	for place := range c.places {
		choice := 0
		if place < len(p.Sequence) {
			choice = max(0, slices.Index(c.phases, p.Sequence[place]))
		}
		x = append(x, middleOf(choice, len(c.phases)))
	}
	return x
}

func middleOf(choice, choices int) float64 { return (float64(choice) + 0.5) / float64(choices) }

func (c *Cube) decode(x []float64) core.Point {
	var at []int
	for _, param := range c.space.Params {
		if param.Permutation == nil {
			at = append(at, param.IndexAt(Mirror(x[0])))
			x = x[1:]
			continue
		}
		items := param.Order(0)
		slices.SortStableFunc(items, func(a, b int) int { return cmp.Compare(Mirror(x[a]), Mirror(x[b])) })
		at = append(at, param.OrderIndex(items))
		x = x[len(items):]
	}
	p := c.space.Grid.Point(c.space.Grid.Nearest(at))
	for _, place := range x {
		if choice := min(int(Mirror(place)*float64(len(c.phases))), len(c.phases)-1); choice > 0 {
			p.Sequence = append(p.Sequence, c.phases[choice])
		}
	}
	return p
}
