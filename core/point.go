package core

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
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
	// This is on the way of every proposal, so it builds no list of words.
	text := make([]byte, 0, 512)
	word := func(s string) { text = append(binary.AppendUvarint(text, uint64(len(s))), s...) }
	list := func(words []string) {
		text = binary.AppendUvarint(text, uint64(len(words)))
		for _, s := range words {
			word(s)
		}
	}
	list(p.Sequence)
	for _, name := range sortedKeys(p.Parts) {
		if len(p.Parts[name]) > 0 {
			list([]string{name})
			list(p.Parts[name])
		}
	}
	list(nil)
	for _, name := range sortedKeys(p.Params) {
		word(name)
		word(p.Params[name].Name)
		text = binary.AppendVarint(text, p.Params[name].Int)
	}
	return xxh3.Hash128(text).Bytes()
}

func sortedKeys[V any](m map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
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

// DescribeSetting says how a value is written in a problem file.
func (Value) DescribeSetting() string { return "a whole number or text in quotes" }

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
