package core

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
)

// A Point is one candidate. Points are shared and must not be changed once
// they have been evaluated: change a [Point.Clone].
type Point struct {
	// Sequence holds the phases that run on the whole target.
	Sequence []string `json:"sequence,omitempty"`
	// Parts holds the phases that run on single parts, after Sequence. An entry
	// for a part that Sequence removes has no effect.
	Parts map[string][]string `json:"parts,omitempty"`
	// Params holds a value for every parameter of the space.
	Params map[string]Value `json:"params,omitempty"`
}

// Clone returns a copy of p that shares nothing with it.
func (p Point) Clone() Point {
	clone := Point{Sequence: slices.Clone(p.Sequence), Parts: maps.Clone(p.Parts), Params: maps.Clone(p.Params)}
	for name, sequence := range clone.Parts {
		clone.Parts[name] = slices.Clone(sequence)
	}
	return clone
}

// Hash is the same for equal points. A part with no phases equals one that is
// not named.
func (p Point) Hash() Hash {
	// No phase has an empty name, so empty words can divide the lists.
	words := append(slices.Clone(p.Sequence), "")
	for _, name := range slices.Sorted(maps.Keys(p.Parts)) {
		if len(p.Parts[name]) > 0 {
			words = append(append(append(words, name), p.Parts[name]...), "")
		}
	}
	words = append(words, "")
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		value := p.Params[name]
		words = append(words, name, value.Name, strconv.FormatInt(value.Int, 10))
	}
	return HashOf(words...)
}

// A Value is a parameter's value: a name or, if Name is empty, an integer.
type Value struct {
	Int  int64
	Name string
}

// NoText is the empty name, as for a flag that is left out.
var NoText = Value{Int: math.MinInt64}

// String returns the name or the number.
func (v Value) String() string {
	if v.Name != "" || v == NoText {
		return v.Name
	}
	return strconv.FormatInt(v.Int, 10)
}

// MarshalJSON writes a string or a number.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Name != "" || v == NoText {
		return json.Marshal(v.Name)
	}
	return json.Marshal(v.Int)
}

// UnmarshalJSON reads a string or a whole number.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value{}
	if data[0] == '"' {
		if len(data) == len(`""`) {
			*v = NoText
		}
		return json.Unmarshal(data, &v.Name)
	}
	return json.Unmarshal(data, &v.Int)
}
