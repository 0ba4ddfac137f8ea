package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

// In a problem with phases, commands get the sequence as if it were one more parameter.
// Its value has a line for each phase.
const sequenceName = "sequence"

func (e *evaluator) hasPhases() bool { return len(e.setup.Space.Phases) > 0 }

// valuesOf returns what the placeholders stand for at a point.
func (e *evaluator) valuesOf(p core.Point) map[string]core.Value {
	if !e.hasPhases() {
		return p.Params
	}
	values := map[string]core.Value{sequenceName: core.NoText}
	maps.Copy(values, p.Params)
	if len(p.Sequence) > 0 {
		values[sequenceName] = core.Value{Name: strings.Join(p.Sequence, "\n")}
	}
	return values
}

// placeholderSpace has a parameter for each placeholder. That of the sequence has only single phases,
// which are enough to see whether a command follows it.
func (e *evaluator) placeholderSpace() core.SpaceDef {
	def := e.setup.Space
	if !e.hasPhases() {
		return def
	}
	sequence := core.Param{Name: sequenceName, Values: []core.Value{core.NoText}}
	for _, phase := range def.Phases {
		sequence.Values = append(sequence.Values, core.Value{Name: phase.Name})
	}
	def.Phases = nil
	def.Params = slices.Concat(def.Params, []core.Param{sequence})
	return def
}
