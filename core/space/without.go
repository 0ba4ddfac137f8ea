package space

import (
	"fmt"
	"slices"
)

// Without returns the definition less one parameter. Rows that differ only in that become one.
func (def SpaceDef) Without(name string) SpaceDef {
	k := slices.Index(namesOf(def.Params), name)
	if k < 0 {
		return def
	}
	less := def
	less.Params = slices.Concat(def.Params[:k], def.Params[k+1:])
	less.Starts = nil
	for _, start := range def.Starts {
		start = start.Clone()
		delete(start.Params, name)
		less.Starts = append(less.Starts, start)
	}
	less.Rows = nil
	seen := map[string]bool{}
	for _, row := range def.Rows {
		row = slices.Concat(row[:k], row[k+1:])
		if key := fmt.Sprint(row); !seen[key] {
			seen[key] = true
			less.Rows = append(less.Rows, row)
		}
	}
	return less
}

// With returns a copy of p that has a value for one more parameter.
func (p Point) With(name string, value Value) Point {
	p = p.Clone()
	if p.Params == nil {
		p.Params = map[string]Value{}
	}
	p.Params[name] = value
	return p
}
