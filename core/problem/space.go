package problem

import (
	"fmt"
	"strings"

	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
)

// decodeSpace reads [space] and the [[param]] tables. An evaluator may supply
// values that they leave out, so the space is checked later, by [space.New].
func (p *Problem) decodeSpace(table settings.Table, params []settings.Table) error {
	var keys struct {
		Constants   map[string]float64       `json:"constants"`
		Constraints []string                 `json:"constraints"`
		Dependent   [][]string               `json:"dependent"`
		Starts      []map[string]space.Value `json:"starts"`
		From        string                   `json:"from"`
	}
	if err := table.Decode("space", &keys); err != nil {
		return err
	}
	def := space.SpaceDef{Constants: keys.Constants, Constraints: keys.Constraints, Dependent: keys.Dependent}
	firstStart := map[string]space.Value{}
	for i, table := range params {
		place := fmt.Sprintf("param.%d", i+1)
		param, start, err := decodeParam(place, table)
		if err != nil {
			return err
		}
		def.Params = append(def.Params, param)
		if start != nil {
			firstStart[param.Name] = *start
		}
		// Later errors name a parameter, not its number.
		for _, key := range []string{"", ".min", ".step", ".values", ".start"} {
			p.lines["param."+strings.ToLower(param.Name)+key] = p.lines[place+key]
		}
	}
	if len(firstStart) > 0 {
		def.Starts = append(def.Starts, space.Point{Params: firstStart})
	}
	for _, values := range keys.Starts {
		def.Starts = append(def.Starts, space.Point{Params: values})
	}
	if keys.From != "" {
		if err := addT1(&def, keys.From, p.Setup.Dir); err != nil {
			return usage.KeyErrorf("space.from", "%s: %v", keys.From, err)
		}
	}
	p.Setup.Space = def
	return nil
}

func decodeParam(place string, table settings.Table) (param space.Param, start *space.Value, err error) {
	var keys struct {
		Name   string        `json:"name"`
		Level  string        `json:"level"`
		Values []space.Value `json:"values"`
		Min    *int64        `json:"min"`
		Max    *int64        `json:"max"`
		Step   *int64        `json:"step"`
		Start  *space.Value  `json:"start"`
	}
	if err := table.Decode(place, &keys); err != nil {
		return param, nil, err
	}
	param = space.Param{Name: keys.Name, Level: keys.Level, Values: keys.Values}
	switch {
	case keys.Name == "":
		return param, nil, usage.KeyErrorf(place, `needs a name, as in: name = "unroll"`)
	case keys.Min == nil && keys.Max == nil && keys.Step == nil:
		return param, keys.Start, nil
	case keys.Min == nil || keys.Max == nil:
		return param, nil, usage.KeyErrorf(place, "%s needs both min and max for a range, or else only values", keys.Name)
	case keys.Step != nil && *keys.Step < 1:
		return param, nil, usage.KeyErrorf(place+".step", "must be at least 1")
	}
	param.Range = &space.Range{Min: *keys.Min, Max: *keys.Max}
	if keys.Step != nil {
		param.Range.Step = *keys.Step
	}
	return param, keys.Start, nil
}
