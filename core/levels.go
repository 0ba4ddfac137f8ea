package core

import (
	"slices"
	"strings"

	"github.com/attune/attune/core/internal/solver"
	"github.com/attune/attune/core/usage"
)

// A Level decides Params[First:End] of its space. The last level of a space
// with phases has no parameters, and decides the sequence.
type Level struct {
	Name       string
	First, End int
}

// arrange checks the parameters, and puts them in the order of their levels.
func arrange(def SpaceDef) (params []Param, levels []Level, err error) {
	if len(def.Params) > maxParams {
		return nil, nil, usage.KeyErrorf("param", "there are more than the limit of %d parameters", maxParams)
	}
	var names []string
	for _, p := range def.Params {
		if p.Name == "" || slices.Contains(names, p.Name) {
			return nil, nil, usage.KeyErrorf("param."+p.Name, "each parameter needs a name of its own")
		}
		if _, both := def.Constants[p.Name]; both {
			return nil, nil, usage.KeyErrorf("param."+p.Name, "is also a constant; rename one of them")
		}
		if p, err = p.checked(); err != nil {
			return nil, nil, err
		}
		params, names = append(params, p), append(names, p.Name)
	}
	links, err := dependence(def, params, names)
	if err != nil {
		return nil, nil, err
	}
	var arranged []Param
	for _, set := range solver.Connected(len(params), links) {
		level := Level{First: len(arranged), End: len(arranged) + len(set)}
		var members []string
		for _, i := range set {
			if named := params[i].Level; named != "" && level.Name != "" && named != level.Name {
				return nil, nil, usage.KeyErrorf("space.dependent", "joins the levels %s and %s; give their parameters one level", level.Name, named)
			} else if named != "" {
				level.Name = named
			}
			arranged, members = append(arranged, params[i]), append(members, names[i])
		}
		if level.Name == "" {
			level.Name = strings.Join(members, "+")
		}
		levels = append(levels, level)
	}
	return arranged, levels, nil
}

// dependence returns the sets of parameters that belong on one level: those
// that name the same, those listed as dependent, and those that name none and
// share a constraint.
func dependence(def SpaceDef, params []Param, names []string) (links [][]int, err error) {
	for i, p := range params {
		if p.Level != "" {
			links = append(links, []int{i, slices.IndexFunc(params, func(other Param) bool { return other.Level == p.Level })})
		}
	}
	for _, set := range def.Dependent {
		var link []int
		for _, name := range set {
			if !slices.Contains(names, name) {
				return nil, usage.KeyErrorf("space.dependent", "there is no parameter %q%s", name, usage.Suggest(name, names))
			}
			link = append(link, slices.Index(names, name))
		}
		links = append(links, link)
	}
	problem, err := compileConstraints(def, params)
	for _, c := range problem.Constraints {
		links = append(links, slices.DeleteFunc(c.Variables(), func(i int) bool { return params[i].Level != "" }))
	}
	return links, err
}
