package space

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// maxCommon is the most values of a range that are listed to narrow it.
const maxCommon = 100_000

// Common returns the space of the points without parts that are in all of the spaces.
// Its errors call the spaces by the given names.
func Common(spaces []*Space, names []string) (*Space, error) {
	first := spaces[0]
	def := first.Def()
	def.HasParts = false
	def.PartKinds = nil
	def.Decisions = nil
	def.Revision = nil
	def.Independent = nil
	def.Starts = nil
	def.Rows = nil
	def.Phases = slices.Clone(def.Phases)
	def.Params = slices.Clone(def.Params)
	def.Constraints = slices.Clone(def.Constraints)

	var table SpaceDef // one of those that have rows
	for i, s := range spaces {
		hasValues := narrow(def.Params, s)
		if !hasValues || !maps.Equal(def.Constants, s.Constants) {
			return nil, fmt.Errorf("%s and %s differ in their parameters, so no point suits both", names[0], names[i])
		}
		for _, constraint := range s.Constraints {
			if !slices.Contains(def.Constraints, constraint) {
				def.Constraints = append(def.Constraints, constraint)
			}
		}
		def.MaxLength = min(def.MaxLength, s.MaxLength)
		def.Phases = slices.DeleteFunc(def.Phases, func(p Phase) bool { return p.Part != "" || s.phases[p.Name] != p })
		if s.Def().Rows != nil {
			table = s.Def()
		}
	}

	isInAll := func(p Point) bool {
		return !slices.ContainsFunc(spaces, func(s *Space) bool { return s.Check(p) != nil })
	}
	def.Rows = commonRows(table, def.Params, isInAll)
	if table.Rows != nil && def.Rows == nil {
		return nil, fmt.Errorf("%s and the other targets have no row in common", names[0])
	}
	isAboutPart := func(phase string) bool { return first.phases[phase].Part != "" }
	for _, start := range first.Starts {
		if len(start.Parts) == 0 && isInAll(start) && !slices.ContainsFunc(start.Sequence, isAboutPart) {
			def.Starts = append(def.Starts, start)
		}
	}
	return New(def)
}

// narrow keeps of each parameter the values that a space has too, and reports
// whether each still has some.
func narrow(params []Param, s *Space) bool {
	for i, p := range params {
		k := s.ParamIndex(p.Name)
		if k < 0 {
			return false
		}
		other := s.Params[k]
		if p.When != other.When {
			return false
		}
		if p.Values == nil && reflect.DeepEqual(p, other) || p.Range != nil && reflect.DeepEqual(p.Range, other.Range) {
			continue
		}
		if p.Real != nil || p.Permutation != nil {
			return false
		}
		var values []Value
		for j := range min(p.Len(), maxCommon) {
			if other.Index(p.At(j)) >= 0 {
				values = append(values, p.At(j))
			}
		}
		if values == nil {
			return false
		}
		params[i].Range = nil
		params[i].Log = false
		params[i].Values = values
	}
	return len(params) == len(s.Params)
}

// commonRows returns the rows of a table that are to be kept, as indices into params.
func commonRows(table SpaceDef, params []Param, keep func(Point) bool) [][]int {
	var rows [][]int
	for _, row := range table.Rows {
		p := Point{Params: map[string]Value{}}
		for k, i := range row {
			p.Params[table.Params[k].Name] = table.Params[k].At(i)
		}
		if !keep(p) {
			continue
		}
		indices := make([]int, len(params))
		for k, param := range params {
			indices[k] = param.Index(p.Params[param.Name])
		}
		rows = append(rows, indices)
	}
	return rows
}
