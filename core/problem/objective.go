package problem

import (
	"encoding/json"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

// maxObjectives is the most whose hypervolume is quick to work out.
const maxObjectives = 5

// expressions is one text, or a list of them.
type expressions []string

// DescribeSetting says how they are written in a problem file.
func (expressions) DescribeSetting() string { return "text in quotes, or a list of such texts" }

// UnmarshalJSON implements [json.Unmarshaler].
func (e *expressions) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*e = expressions{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(e))
}

func (p *Problem) decodeObjective(table settings.Table) error {
	var keys struct {
		Minimize  expressions `json:"minimize"`
		Maximize  expressions `json:"maximize"`
		Require   string      `json:"require"`
		Reference []float64   `json:"reference"`
	}
	if err := table.Decode("objective", &keys); err != nil {
		return err
	}
	var all []eval.Objective
	listed := slices.Concat(keys.Minimize, keys.Maximize)
	for i, text := range listed {
		one := eval.Objective{Expression: text, Maximize: i >= len(keys.Minimize)}
		if text == "" {
			continue
		}
		if slices.Index(listed, text) < i {
			return usage.KeyErrorf(one.Key(), "%q is an objective twice; keep one", text)
		}
		all = append(all, one)
	}
	switch {
	case all == nil:
		return usage.KeyErrorf("objective", `needs minimize or maximize, as in: minimize = "size"`)
	case len(all) > maxObjectives:
		return usage.KeyErrorf("objective", "has more than the limit of %d; turn some into a require", maxObjectives)
	case len(all) > 1 && p.Instances != nil:
		return usage.KeyErrorf("instances", "points race by one objective; weigh the %d in one expression", len(all))
	case keys.Reference != nil && (len(all) == 1 || len(keys.Reference) != len(all)):
		const message = "needs a number for each of several objectives: first those to minimize, then those to maximize"
		return usage.KeyErrorf("objective.reference", message)
	}
	p.Objective = all[0]
	p.Objective.Require = keys.Require
	p.Objective.Reference = keys.Reference
	if len(all) > 1 {
		p.Objective.Others = all[1:]
	}
	p.Setup.Needs = p.Objective.Metrics()
	return nil
}
