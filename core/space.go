package core

import (
	"github.com/attune/attune/core/space"
)

type (
	// A Point is one candidate: sequences of phases, and values of parameters.
	Point = space.Point
	// A Value is a parameter's value: an integer, or a name, which may spell a real number, a boolean or an order.
	Value = space.Value
	// A SpaceDef says which points a target can be built with.
	SpaceDef = space.SpaceDef
	// A Phase is one step of a sequence.
	Phase = space.Phase
	// A Decision is a phase that changes the costs of only some parts.
	Decision = space.Decision
	// A PartKind is one whose parts may have switches of their own.
	PartKind = space.PartKind
	// A Revision asks a search to change little of an earlier winner.
	Revision = space.Revision
	// A Param is a choice among values: those listed, those of a Range or a Real, or the orders of some items.
	Param = space.Param
	// A Range is the integers from Min to Max, by Step.
	Range = space.Range
	// A Real is the numbers from Min to Max.
	Real = space.Real
	// A Space draws, checks and moves the points of a SpaceDef.
	Space = space.Space
	// A Level is a stage in which a point is decided.
	Level = space.Level
	// A Grid is the valid combinations of a space's parameters.
	Grid = space.Grid
	// A Hash identifies a state, some code or a fingerprint.
	Hash = space.Hash
)

// NoText is the empty name, as for a flag that is left out.
var NoText = space.NoText

// RealValue returns a real number.
func RealValue(x float64) Value { return space.RealValue(x) }

// BoolValue returns true or false.
func BoolValue(b bool) Value { return space.BoolValue(b) }

// OrderValue returns the value of a permutation that has its items in this order.
func OrderValue(items ...string) Value { return space.OrderValue(items...) }

// NewSpace checks a definition.
func NewSpace(def SpaceDef) (*Space, error) { return space.New(def) }

// HashOf hashes a list of texts. Where one ends and the next begins counts.
func HashOf[T ~string | ~[]byte](texts ...T) Hash { return space.HashOf(texts...) }
