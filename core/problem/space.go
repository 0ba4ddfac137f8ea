package problem

import (
	"cmp"
	"fmt"
	"slices"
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
		Phases      []string                 `json:"phases"`
		MaxLength   int                      `json:"max_length" min:"1" max:"1000"`
	}
	if err := table.Decode("space", &keys); err != nil {
		return err
	}
	def := space.SpaceDef{Constants: keys.Constants, Constraints: keys.Constraints, Dependent: keys.Dependent}
	if err := addPhases(&def, keys.Phases, keys.MaxLength); err != nil {
		return err
	}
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
		for _, key := range []string{"", ".min", ".step", ".values", ".start", ".scale", ".when", ".permutation"} {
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

// addPhases lets points have a sequence too.
func addPhases(def *space.SpaceDef, names []string, maxLength int) error {
	if names == nil && maxLength > 0 {
		return usage.KeyErrorf("space.max_length", `needs phases, as in: phases = ["inline", "unroll"]`)
	}
	for i, name := range names {
		if name == "" || strings.Contains(name, "\n") || slices.Index(names, name) < i {
			return usage.KeyErrorf(fmt.Sprintf("space.phases.%d", i+1), "each phase needs a name of its own, on one line")
		}
		def.Phases = append(def.Phases, space.Phase{Name: name})
	}
	def.MaxLength = cmp.Or(maxLength, len(names))
	return nil
}
