package command

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

// settings are the keys of [evaluator]. Their JSON is in the fingerprint, so a new field loses stored trials.
type settings struct {
	Build        []string              `json:"build" doc:"A command that runs first."`
	Run          []string              `json:"run" doc:"The program. Its last line has the metrics."`
	Estimate     []string              `json:"estimate" doc:"Prints the best metrics to expect below a node."`
	Inputs       []string              `json:"inputs" doc:"Files that the commands read but do not name."`
	Outputs      []string              `json:"outputs" doc:"What a build without {program} writes."`
	Reproducible bool                  `json:"reproducible" doc:"Two builds of one point are equal."`
	Timed        []string              `json:"timed" doc:"Metrics, beside seconds, that are noisy."`
	Baseline     map[string]core.Value `json:"baseline" doc:"Every parameter's value without tuning."`
	Model        string                `json:"model" doc:"Simulate the program, with this ARM cycle model."`
	Stdin        string                `json:"stdin" doc:"A file for a simulated program's input."`
}

func defaultSettings() settings { return settings{Reproducible: true} }

func (e *evaluator) checkSettings() error {
	switch {
	case len(e.Run) == 0:
		return setting.Errorf("run", `is needed: the program and its arguments, as in run = ["./bench", "--tile", "{TILE}"]`)
	case e.hasPhases() && slices.Index(e.paramNames(), sequenceName) < len(e.setup.Space.Params):
		return usage.KeyErrorf("param."+sequenceName, "{sequence} stands for the phases; choose another name")
	case len(e.paramNames()) == 0:
		return setting.Errorf("use", "a command has nothing to tune without [[param]] tables; add one for each parameter")
	case mentions(e.Run, programName) && !mentions(e.settings.Build, programName):
		return setting.Errorf("run", "has {program}, which no build writes; add a build that does")
	case e.Stdin != "" && e.Model == "":
		return setting.Errorf("stdin", "is for a program that is simulated, and needs model")
	case e.Outputs != nil && e.settings.Build == nil:
		return setting.Errorf("outputs", "names what a build writes, and there is no build")
	}
	if err := e.checkPlaceholders(); err != nil {
		return err
	}
	if e.Baseline == nil {
		return nil
	}
	return e.readBaseline()
}

func (e *evaluator) readBaseline() error {
	var names []string
	e.baselineValues = e.valuesOf(core.Point{Params: map[string]core.Value{}})
	for _, p := range e.setup.Space.Params {
		names = append(names, p.Name)
		value, given := e.Baseline[p.Name]
		switch {
		case given && p.Check() == nil:
			e.baselineValues[p.Name] = p.Own(value)
		case given, p.When != "":
		case p.Name == core.InstanceParam:
			return setting.Errorf("baseline", "cannot go with [instances]; give each parameter its value as its start")
		default:
			return setting.Errorf("baseline", "needs a value for every parameter; add %s", p.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Baseline)) {
		if !slices.Contains(names, name) {
			return setting.Errorf("baseline", "there is no parameter %q%s", name, usage.Suggest(name, names))
		}
	}
	// A baseline may lie outside the space. One that is within it loses its inactive parameters.
	point := core.Point{Params: e.Baseline}
	if space, err := core.NewSpace(e.setup.Space); err == nil && space.Grid.HasConditions() && space.Check(point) == nil {
		e.baselineValues = e.valuesOf(space.Normalize(point))
	}
	return nil
}
