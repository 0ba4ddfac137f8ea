package space

import (
	"slices"
	"strings"

	"github.com/attune/attune/core/space/internal/solver"
	"github.com/attune/attune/core/usage"
)

// A Level decides Params[First:End] of its space. The last level of a space
// with phases has no parameters, and decides the sequence.
type Level struct {
	Name       string
	First, End int
}

// arrangeInLevels returns the parameters in the order of their levels, and the levels.
func arrangeInLevels(def SpaceDef, params []Param) (arranged []Param, levels []Level, err error) {
	params, err = parentsFirst(def, params)
	if err != nil {
		return nil, nil, err
	}
	sets, err := dependentSets(def, params)
	if err != nil {
		return nil, nil, err
	}
	for _, set := range solver.Connected(len(params), sets) {
		first := len(arranged)
		for _, i := range set {
			arranged = append(arranged, params[i])
		}
		name, err := levelName(arranged[first:])
		if err != nil {
			return nil, nil, err
		}
		levels = append(levels, Level{Name: name, First: first, End: len(arranged)})
	}
	return arranged, levels, checkLevelOrder(def, arranged)
}

// levelName returns the level that the parameters name, or else their own names.
func levelName(params []Param) (string, error) {
	name := ""
	for _, p := range params {
		if p.Level == "" {
			continue
		}
		if name != "" && p.Level != name {
			const format = "joins the levels %s and %s; give their parameters one level"
			return "", usage.KeyErrorf("space.dependent", format, name, p.Level)
		}
		name = p.Level
	}
	if name == "" {
		return strings.Join(namesOf(params), "+"), nil
	}
	return name, nil
}

// dependentSets returns the sets of parameters that belong on one level: those
// that name the same, those listed as dependent, and those that name none and
// share a constraint or a condition.
func dependentSets(def SpaceDef, params []Param) ([][]int, error) {
	var sets [][]int
	for i, p := range params {
		if p.Level != "" {
			first := slices.IndexFunc(params, func(other Param) bool { return other.Level == p.Level })
			sets = append(sets, []int{i, first})
		}
	}
	names := namesOf(params)
	for _, listed := range def.Dependent {
		var set []int
		for _, name := range listed {
			if !slices.Contains(names, name) {
				return nil, unknownParam("space.dependent", name, names)
			}
			set = append(set, slices.Index(names, name))
		}
		sets = append(sets, set)
	}
	problem, when, err := compileRules(def, params)
	if err != nil {
		return nil, err
	}
	namesLevel := func(i int) bool { return params[i].Level != "" }
	for _, c := range problem.Constraints {
		sets = append(sets, slices.DeleteFunc(c.Variables(), namesLevel))
	}
	for k, condition := range when {
		if condition != nil {
			sets = append(sets, slices.DeleteFunc(append(condition.Variables(), k), namesLevel))
		}
	}
	return sets, nil
}
