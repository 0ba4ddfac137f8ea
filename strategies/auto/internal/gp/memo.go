package gp

import (
	"math"
	"slices"
)

// A value is one that the model has been asked about, on one axis.
type value struct {
	traits
	// toSeen holds its similarity to each value that the points have, and
	// toPoints to that of each point.
	toSeen, toPoints []float64
	// slot is its place among the values that the points have, or -1.
	slot int
}

// A memo holds the similarities of one axis. Points share few values, so each
// pair is worked out once.
type memo struct {
	values map[int]*value
	seen   []*value
	// slots holds, for each point, the place of its value in seen.
	slots []int
}

func (a *axis) value(at []int) *value {
	key := a.key(at)
	v := a.values[key]
	if v == nil {
		v = &value{traits: a.traits(at), slot: -1}
		a.values[key] = v
	}
	return v
}

// add takes in a point.
func (a *axis) add(at []int) {
	v := a.value(at)
	if v.slot < 0 {
		v.slot = len(a.seen)
		a.seen = append(a.seen, v)
	}
	a.slots = append(a.slots, v.slot)
}

// reweigh sets the weights, and forgets the similarities.
func (a *axis) reweigh(logs []float64) {
	for way := range ways {
		a.weights[way] = math.Exp(logs[way])
	}
	for _, v := range a.values {
		v.toSeen = v.toSeen[:0]
		v.toPoints = v.toPoints[:0]
	}
}

// column returns the similarity of a value to that of each point.
func (a *axis) column(v *value) []float64 {
	v.toSeen = slices.Grow(v.toSeen, len(a.seen)-len(v.toSeen))
	v.toPoints = slices.Grow(v.toPoints, len(a.slots)-len(v.toPoints))
	for _, other := range a.seen[len(v.toSeen):] {
		v.toSeen = append(v.toSeen, a.similarity(&v.traits, &other.traits))
	}
	for _, slot := range a.slots[len(v.toPoints):] {
		v.toPoints = append(v.toPoints, v.toSeen[slot])
	}
	return v.toPoints
}
