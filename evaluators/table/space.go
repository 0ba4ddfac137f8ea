package table

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

// space is the table's, with what the problem says of its columns: their order,
// their levels, and which of their values to keep. kept numbers the rows that are left.
func (e *evaluator) space() (space core.SpaceDef, kept []int32, err error) {
	space = e.setup.Space
	if space.Phases != nil {
		return space, nil, usage.KeyErrorf("space.phases", "a table has only parameters; leave them out")
	}
	space.Params = slices.Clone(space.Params)
	var names []string
	for _, c := range e.columns {
		names = append(names, c.Name)
		if !slices.ContainsFunc(space.Params, func(p core.Param) bool { return p.Name == c.Name }) {
			space.Params = append(space.Params, core.Param{Name: c.Name})
		}
	}
	width := len(space.Params)
	cells := make([]int, e.rows.len()*width)
	for k := range space.Params {
		param := &space.Params[k]
		c := slices.Index(names, param.Name)
		if c < 0 && len(param.Values) == 1 {
			continue // Tables often leave out what never changes.
		}
		if c < 0 {
			return space, nil, usage.KeyErrorf("param."+param.Name, "is not a column of %s%s",
				e.File, usage.Suggest(param.Name, names))
		}
		if param.Real != nil || param.Permutation != nil {
			if err := param.Check(); err != nil {
				return space, nil, err
			}
		}
		values, indices := narrow(e.columns[c].Values, param)
		for r := range e.rows.len() {
			cells[r*width+k] = indices[e.rows.at(r)[c]]
		}
		*param = core.Param{Name: param.Name, Level: param.Level, Values: values, When: param.When}
	}
	space.Rows = make([][]int, 0, e.rows.len())
	for r := range e.rows.len() {
		if row := cells[r*width:][:width:width]; !slices.Contains(row, -1) {
			space.Rows = append(space.Rows, row)
			kept = append(kept, int32(r))
		}
	}
	if len(space.Rows) == 0 {
		return space, nil, usage.KeyErrorf("param", "no row of %s has only the values given here; widen them", e.File)
	}
	return space, kept, nil
}

// narrow returns the values of a column that the problem's parameter allows, and the new
// place of each of the column's, or -1.
func narrow(all []core.Value, allowed *core.Param) (kept []core.Value, places []int) {
	places = make([]int, len(all))
	if allowed.Values == nil && allowed.Range == nil && allowed.Real == nil && allowed.Permutation == nil {
		for i := range places {
			places[i] = i
		}
		return all, places
	}
	for i, value := range all {
		places[i] = -1
		if allowed.Index(value) >= 0 {
			places[i] = len(kept)
			kept = append(kept, value)
		}
	}
	return kept, places
}
