package problem

import (
	"math"
	"strconv"
	"strings"

	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
)

// maxRealSteps bounds a real range with a step, whose values are listed.
const maxRealSteps = 10_000

// paramKeys are those of a [[param]] table.
type paramKeys struct {
	Name        string        `json:"name"`
	Level       string        `json:"level"`
	Values      []space.Value `json:"values"`
	Min         *number       `json:"min"`
	Max         *number       `json:"max"`
	Step        *number       `json:"step"`
	Scale       string        `json:"scale"`
	Permutation []space.Value `json:"permutation"`
	When        string        `json:"when"`
	Start       *space.Value  `json:"start"`
}

// A number is whole unless it is written with a decimal point or an exponent.
type number struct{ space.Value }

// DescribeSetting says how one is written in a problem file.
func (number) DescribeSetting() string { return "a number" }

// UnmarshalJSON refuses what is no number.
func (n *number) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseFloat(string(data), 64); err != nil {
		return err
	}
	return n.Value.UnmarshalJSON(data)
}

func (n *number) isReal() bool { return n != nil && n.Kind == space.KindReal }

func decodeParam(place string, table settings.Table) (param space.Param, start *space.Value, err error) {
	var keys paramKeys
	if err := table.Decode(place, &keys); err != nil {
		return param, nil, err
	}
	param = space.Param{Name: keys.Name, Level: keys.Level, Values: keys.Values, When: keys.When}
	if keys.Permutation != nil {
		param.Permutation = []string{}
	}
	for _, item := range keys.Permutation {
		param.Permutation = append(param.Permutation, item.String())
	}
	scale := strings.ToLower(keys.Scale)
	param.Log = scale == "log"
	switch {
	case keys.Name == "":
		err = usage.KeyErrorf(place, `needs a name, as in: name = "unroll"`)
	case scale != "" && scale != "log" && scale != "linear":
		err = usage.KeyErrorf(place+".scale", `must be "linear" or "log", not %q`, keys.Scale)
	case keys.Min == nil && keys.Max == nil && keys.Step == nil:
	case keys.Min == nil || keys.Max == nil:
		err = usage.KeyErrorf(place, "%s needs both min and max for a range, or else only values", keys.Name)
	case keys.Min.isReal() || keys.Max.isReal() || keys.Step.isReal():
		err = keys.setRealRange(place, &param)
	default:
		err = keys.setRange(place, &param)
	}
	return param, keys.Start, err
}

func (keys paramKeys) setRange(place string, param *space.Param) error {
	param.Range = &space.Range{Min: keys.Min.Int, Max: keys.Max.Int}
	if keys.Step == nil {
		return nil
	}
	if keys.Step.Int < 1 {
		return usage.KeyErrorf(place+".step", "must be at least 1")
	}
	param.Range.Step = keys.Step.Int
	return nil
}

// setRealRange lists the values of a range that has a step.
func (keys paramKeys) setRealRange(place string, param *space.Param) error {
	low, high := keys.Min.Number(), keys.Max.Number()
	if keys.Step == nil || low > high || param.Values != nil {
		param.Real = &space.Real{Min: low, Max: high}
		return nil
	}
	step := keys.Step.Number()
	const roundingError = 1e-9
	steps := math.Floor((high-low)/step + roundingError)
	switch {
	case param.Log:
		return usage.KeyErrorf(place+".step", "cannot divide a real range with a log scale; leave it out, or list values")
	case step <= 0:
		return usage.KeyErrorf(place+".step", "must be more than 0")
	case steps > maxRealSteps:
		return usage.KeyErrorf(place+".step", "gives more than the limit of %d steps; leave it out", maxRealSteps)
	}
	// Sums such as 0.1 + 0.2 are rounded to the digits that were typed.
	decimals := max(decimalsOf(low), decimalsOf(step))
	for i := range int(steps) + 1 {
		x, _ := strconv.ParseFloat(strconv.FormatFloat(low+float64(i)*step, 'f', decimals, 64), 64) // It reads what it wrote.
		param.Values = append(param.Values, space.RealValue(x))
	}
	return nil
}

func decimalsOf(x float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return len(fraction)
}

// keepRealsApart returns a part of a TOML document in which JSON will tell 1.0 from 1.
func keepRealsApart(part any) any {
	switch part := part.(type) {
	case float64:
		if math.IsNaN(part) || math.IsInf(part, 0) {
			return part
		}
		return space.RealValue(part)
	case []any:
		kept := make([]any, len(part))
		for i, item := range part {
			kept[i] = keepRealsApart(item)
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for key, item := range part {
			kept[key] = keepRealsApart(item)
		}
		return kept
	}
	return part
}
