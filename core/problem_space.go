package core

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/attune/attune/core/usage"
)

// decodeSpace reads [space] and the [[param]] tables. An evaluator may supply
// values that they leave out, so the space is checked later, by [NewSpace].
func (p *Problem) decodeSpace(table Settings, params []Settings) error {
	var space struct {
		Constants   map[string]float64 `json:"constants"`
		Constraints []string           `json:"constraints"`
		Dependent   [][]string         `json:"dependent"`
		Starts      []map[string]Value `json:"starts"`
	}
	if err := table.Decode("space", &space); err != nil {
		return err
	}
	def := SpaceDef{Constants: space.Constants, Constraints: space.Constraints, Dependent: space.Dependent}
	start := Point{Params: map[string]Value{}}
	for i, table := range params {
		place := fmt.Sprintf("param.%d", i+1)
		param, first, err := decodeParam(place, table)
		if err != nil {
			return err
		}
		if def.Params = append(def.Params, param); first != nil {
			start.Params[param.Name] = *first
		}
		// Later mistakes name a parameter, not its number.
		for _, key := range []string{"", ".min", ".step", ".values", ".start"} {
			p.lines["param."+strings.ToLower(param.Name)+key] = p.lines[place+key]
		}
	}
	for _, values := range space.Starts {
		def.Starts = append(def.Starts, Point{Params: values})
	}
	if len(start.Params) > 0 {
		def.Starts = append([]Point{start}, def.Starts...)
	}
	p.Setup.Space = def
	return nil
}

func decodeParam(place string, table Settings) (param Param, start *Value, err error) {
	var keys struct {
		Name   string  `json:"name"`
		Level  string  `json:"level"`
		Values []Value `json:"values"`
		Min    *int64  `json:"min"`
		Max    *int64  `json:"max"`
		Step   *int64  `json:"step"`
		Start  *Value  `json:"start"`
	}
	if err := table.Decode(place, &keys); err != nil {
		return param, nil, err
	}
	param = Param{Name: keys.Name, Level: keys.Level, Values: keys.Values}
	switch {
	case keys.Name == "":
		err = usage.KeyErrorf(place, `needs a name, as in: name = "unroll"`)
	case keys.Min == nil && keys.Max == nil && keys.Step == nil:
	case keys.Min == nil || keys.Max == nil:
		err = usage.KeyErrorf(place, "%s", keys.Name+" needs both min and max for a range, or else only values")
	case keys.Step != nil && *keys.Step < 1:
		err = usage.KeyErrorf(place+".step", "must be at least 1")
	default:
		param.Range = &Range{*keys.Min, *keys.Max, *cmp.Or(keys.Step, new(int64))}
	}
	return param, keys.Start, err
}
