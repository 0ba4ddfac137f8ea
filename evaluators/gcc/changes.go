package gcc

import (
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// A change is one parameter of a point, or one switch of a part.
type change struct {
	part, name string
	value      core.Value
}

func (s change) String() string {
	if s.part != "" {
		return s.name + " in " + s.part
	}
	flags, _ := gnu.Flags(map[string]core.Value{s.name: s.value}) // It has been built.
	return strings.Join(flags, " ")
}

// changesOf returns those that change anything, the parameters first.
func changesOf(p core.Point) (changes []change) {
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		if p.Params[name].Name != gnu.Default {
			changes = append(changes, change{name: name, value: p.Params[name]})
		}
	}
	for _, part := range slices.Sorted(maps.Keys(p.Parts)) {
		for _, name := range p.Parts[part] {
			changes = append(changes, change{part: part, name: name})
		}
	}
	return changes
}

func pointOf(changes []change) core.Point {
	p := core.Point{Params: map[string]core.Value{}, Parts: map[string][]string{}}
	for _, s := range changes {
		if s.part == "" {
			p.Params[s.name] = s.value
		} else {
			p.Parts[s.part] = append(p.Parts[s.part], s.name)
		}
	}
	return p
}

// withoutIgnored returns a point that has only what becomes a flag.
func withoutIgnored(p core.Point) core.Point {
	return pointOf(slices.DeleteFunc(changesOf(p), func(c change) bool { return gnu.File.Has(c.part) && !gnu.IsOverride(c.name) }))
}
