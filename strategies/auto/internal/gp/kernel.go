// Package gp is a Gaussian process over combinations of parameters.
//
// Two values of a parameter differ in several ways: in how far apart they lie,
// in being equal or not, and in the powers of two that divide them, which is
// what hardware cares about. Each way has a weight, which is fitted to the
// trials, so the model learns which parameters matter and which are smooth.
package gp

import (
	"math"
	"math/bits"
	"slices"

	"github.com/attune/attune/core"
)

// The ways in which two values differ.
const (
	unequal = iota
	apart
	powerOfTwo
	alignment
	ways
)

// inactiveKey is that of a parameter which a point lacks. The index that it rests at plays no part.
const inactiveKey = -1

// traits are what the kernel sees of one value.
type traits struct {
	id                           int64
	place, powerOfTwo, alignment float64
	// places is set for an order, and has that of each item.
	places []int
}

// An axis is a parameter, or the product of two: the area of a tile, or the
// threads of a block, often says more than either side.
type axis struct {
	// of holds the places of its parameters.
	of      []int
	params  []core.Param
	grid    *core.Grid
	ordered bool
	// low and high are its least and greatest numbers.
	low, high float64
	// marks holds, for an axis with many values, those of the points, in order.
	marks   []float64
	weights [ways]float64
	memo
}

const maxProducts = 6

func newAxes(space *core.Space) (axes []axis) {
	params := space.Params
	for k, p := range params {
		axes = append(axes, axis{
			of:      []int{k},
			params:  params[k : k+1],
			grid:    space.Grid,
			ordered: p.Ordered() && p.Len() > 2,
			low:     p.At(0).Number(),
			high:    p.At(p.Len() - 1).Number(),
		})
	}
	// All pairs would be too many. People list related parameters side by side.
	for k := 1; k < len(params) && len(axes) < len(params)+maxProducts; k++ {
		if !params[k-1].IsPlain() || !params[k].IsPlain() {
			continue
		}
		if a, b := axes[k-1], axes[k]; a.ordered && b.ordered && a.low >= 1 && b.low >= 1 && a.high*b.high < 1<<53 {
			axes = append(axes, axis{
				of:      []int{k - 1, k},
				params:  params[k-1 : k+1],
				ordered: true,
				low:     a.low * b.low,
				high:    a.high * b.high,
			})
		}
	}
	return axes
}

// key is the same for combinations that are the same on this axis.
func (a *axis) key(at []int) int {
	if a.isInactive(at) {
		return inactiveKey
	}
	if len(a.of) == 1 {
		return at[a.of[0]]
	}
	return int(a.number(at))
}

func (a *axis) isInactive(at []int) bool {
	return a.params[0].When != "" && !a.grid.Active(at, a.of[0])
}

// isScale reports whether only its scale tells the values apart.
func (a *axis) isScale() bool { return a.params[0].Real != nil || a.params[0].Log }

func (a *axis) number(at []int) float64 {
	x := 1.0
	for i, k := range a.of {
		x *= a.params[i].At(at[k]).Number()
	}
	return x
}

func (a *axis) traits(at []int) traits {
	t := traits{id: int64(a.key(at))}
	switch p := a.params[0]; {
	case t.id == inactiveKey:
		return t
	case p.Permutation != nil:
		t.places = placesOf(p.Order(int(t.id)))
		return t
	case !a.ordered:
		return t
	}
	x := a.number(at)
	rank := float64(t.id) / float64(a.params[0].Len()-1)
	ratio := math.Log(x/a.low) / math.Log(a.high/a.low)
	switch {
	case len(a.of) > 1:
		t.place = ratio
	case a.isScale():
		t.place = a.params[0].Place(int(t.id))
	case a.low > 0 && a.high > a.low:
		// Sizes act by their ratio as well as by their difference.
		t.place = (rank + ratio) / 2
	default:
		t.place = rank
	}
	if a.marks != nil {
		t.place = (t.place + a.quantile(x)) / 2
	}
	if a.params[0].Real == nil && x >= 1 && x == math.Trunc(x) {
		t.alignment = float64(bits.TrailingZeros64(uint64(x))) / float64(bits.Len64(uint64(a.high)))
		if bits.OnesCount64(uint64(x)) == 1 {
			t.powerOfTwo = 1
		}
	}
	return t
}

// wide reports whether the axis has more values than a search can try.
func (a *axis) wide() bool {
	return a.ordered && slices.ContainsFunc(a.params, func(p core.Param) bool { return p.Len() > 64 })
}

// mark stretches a wide axis where the points crowd, so that the model gets
// finer as the search closes in. On a scale, which is likely smooth, that would only add kinks.
func (a *axis) mark(points [][]int) {
	if !a.wide() || a.isScale() {
		return
	}
	a.marks = []float64{a.low, a.high}
	for _, at := range points {
		if !a.isInactive(at) {
			a.marks = append(a.marks, a.number(at))
		}
	}
	slices.Sort(a.marks)
	a.marks = slices.Compact(a.marks)
}

func (a *axis) quantile(x float64) float64 {
	i, found := slices.BinarySearch(a.marks, x)
	place := float64(i)
	if !found {
		place -= (a.marks[i] - x) / (a.marks[i] - a.marks[i-1])
	}
	return place / float64(len(a.marks)-1)
}

func differences(a, b *traits) (d [ways]float64) {
	if a.id == b.id {
		return d
	}
	if a.id == inactiveKey || b.id == inactiveKey {
		return d
	}
	if a.places != nil {
		return orderDifferences(a.places, b.places)
	}
	gap := a.place - b.place
	return [ways]float64{1, 2 * gap * gap, math.Abs(a.powerOfTwo - b.powerOfTwo), math.Abs(a.alignment - b.alignment)}
}

// similarity is 1 for equal values, and falls towards 0.
func (a *axis) similarity(x, y *traits) float64 {
	if (x.id == inactiveKey) != (y.id == inactiveKey) {
		return 0
	}
	sum := 0.0
	for way, d := range differences(x, y) {
		sum += a.weights[way] * d
	}
	return math.Exp(-sum)
}
