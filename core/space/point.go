package space

import (
	"maps"
	"slices"
)

// A Point is one candidate. Points are shared and must not be changed once
// they have been evaluated: change a [Point.Clone].
type Point struct {
	// Sequence holds the phases that run on the whole target.
	Sequence []string `json:"sequence,omitempty"`
	// Parts holds the phases that run on single parts, after Sequence. An entry
	// for a part that Sequence removes has no effect. A part of a [PartKind] has its switches here.
	Parts map[string][]string `json:"parts,omitempty"`
	// Params holds a value for every active parameter of the space.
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
	h := newHasher()
	h.writeList(p.Sequence...)
	for _, name := range sortedKeys(p.Parts) {
		if len(p.Parts[name]) > 0 {
			h.writeList(name)
			h.writeList(p.Parts[name]...)
		}
	}
	h.writeList()
	for _, name := range sortedKeys(p.Params) {
		h.writeString(name)
		h.writeString(p.Params[name].Name)
		h.writeInt(p.Params[name].Int)
	}
	return h.finish()
}

func sortedKeys[V any](m map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}
