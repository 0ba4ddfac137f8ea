// Package command is the evaluator that tunes the parameters of any program. It
// may build the program first, and reads metrics from its last line of output.
package command

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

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

type evaluator struct {
	settings
	setup core.Setup
	log   hclog.Logger
	// builds holds the latest, the newest last; made counts them all.
	builds []built
	made   int
	// folder is set if builds write to the problem's own folder.
	folder *folder
	// rebuilds says that the build has been seen to follow its parameters.
	rebuilds bool
	// makeInBuild and makeInRun say how those commands use make.
	makeInBuild, makeInRun makeUse
	// simulator is set if the settings name a model.
	simulator *arm.Check
}

// Open starts the evaluator. It leaves timeouts, and the children of a program
// that hangs, to its host: pass it to plugins.ServeEvaluator.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{settings: defaultSettings(), setup: setup, log: log}
	if err := setup.Decode(&e.settings); err != nil {
		return nil, err
	}
	if err := e.check(); err != nil {
		return nil, err
	}
	// It mostly waits, and to wake a second thread would double what a trial costs here.
	runtime.GOMAXPROCS(1)
	if e.inPlace() {
		if err := e.holdFolder(ctx); err != nil {
			return nil, err
		}
	}
	if e.Model != "" {
		return e, e.prepareSimulator(ctx)
	}
	return e, nil
}

func (e *evaluator) check() error {
	switch {
	case len(e.Run) == 0:
		return setting.Errorf("run", `is needed: the program and its arguments, as in run = ["./bench", "--tile", "{TILE}"]`)
	case len(e.setup.Space.Params) == 0:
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
	for _, p := range e.setup.Space.Params {
		if _, given := e.Baseline[p.Name]; e.Baseline != nil && !given {
			return setting.Errorf("baseline", "needs a value for every parameter; add %s", p.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Baseline)) {
		if !slices.Contains(e.paramNames(), name) {
			return setting.Errorf("baseline", "there is no parameter %q%s", name, usage.Suggest(name, e.paramNames()))
		}
	}
	return nil
}

func (e *evaluator) paramNames() (names []string) {
	for _, p := range e.setup.Space.Params {
		names = append(names, p.Name)
	}
	return names
}

// path returns where a file of the problem is.
func (e *evaluator) path(name string) string {
	return paths.Within(e.setup.Dir, name)
}

// find returns where a command's program is.
func (e *evaluator) find(program string) (string, error) {
	if strings.Contains(program, "/") {
		program = e.path(program)
	}
	return exec.LookPath(program)
}

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	files, err := e.inputs()
	if err != nil {
		return nil, err
	}
	fingerprint, err := e.fingerprint(files)
	if err != nil {
		return nil, err
	}
	for _, name := range e.paramNames() {
		if !mentions(slices.Concat(e.settings.Build, e.Run), name) {
			e.log.Warn(fmt.Sprintf("no command has {%s}, so that parameter changes nothing", name))
		}
	}
	for _, name := range e.Timed {
		if !slices.Contains(e.setup.Needs, name) {
			e.log.Warn(fmt.Sprintf("timed names %q, which the objective does not use%s", name, usage.Suggest(name, e.setup.Needs)))
		}
	}
	d := &core.Description{
		Metrics: []string{"seconds", "value"}, MoreMetrics: true, Timed: append([]string{"seconds"}, e.Timed...),
		Runs: true, OnlyRuns: e.settings.Build == nil, Estimates: e.settings.Estimate != nil, Serial: e.inPlace(),
		Targets: []core.Target{{Name: e.name(), Space: e.setup.Space, RunsBaseline: e.Baseline != nil, Fingerprint: fingerprint}},
	}
	d.Files, d.Versions, err = e.divide(files)
	if err != nil {
		return nil, err
	}
	d.Targets[0].Recipe, err = e.recipe(d.Versions)
	if e.simulator != nil {
		d.Metrics, d.MoreMetrics, d.Timed = append([]string{"size"}, arm.Metrics...), false, nil
		d.Targets[0].Fingerprint = core.HashOf(fingerprint.String(), e.simulator.Fingerprint().String())
	}
	return d, err
}

func (e *evaluator) name() string {
	return strings.NewReplacer("{", "", "}", "").Replace(filepath.Base(e.Run[0]))
}

func (e *evaluator) values(request core.Request) map[string]core.Value {
	if request.Baseline {
		return e.Baseline
	}
	return request.Point.Params
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	if e.settings.Build == nil {
		return &core.Build{}, nil
	}
	b, err := e.build(ctx, e.values(request))
	if err != nil {
		return nil, err
	}
	return &core.Build{Code: e.code(b)}, nil
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	values := e.values(request)
	program, err := e.program(ctx, values)
	if err != nil {
		return nil, err
	} else if e.simulator != nil {
		return e.measureSimulated(ctx, values, program)
	}
	s := step{key: "run", command: e.Run, use: &e.makeInRun}
	s.probe = func(values map[string]core.Value, env []string) (string, error) {
		_, err := e.measure(ctx, values, program, env)
		return "", err
	}
	var metrics core.Metrics
	err = e.doStep(ctx, s, values, func(env []string) (err error) {
		metrics, err = e.measure(ctx, values, program, env)
		return err
	})
	return metrics, err
}

// measure runs the program once, and adds env to its environment.
func (e *evaluator) measure(
	ctx context.Context, values map[string]core.Value, program string, env []string,
) (core.Metrics, error) {
	ended, err := e.execute(ctx, e.expand(e.Run, values, program), env)
	if err != nil {
		return nil, err
	}
	metrics, failure := e.read(ended)
	if failure != nil {
		failure.Command = e.reproduce(values, e.settings.Build, e.Run)
		return nil, failure
	}
	return metrics, nil
}

func (e *evaluator) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	ended, err := e.execute(ctx, e.expand(e.settings.Estimate, node.Point.Params, ""), nil)
	if err != nil {
		return nil, err
	}
	metrics, failure := e.read(ended)
	if failure != nil && failure.Limit == nil {
		// To take this for a hopeless subtree would hide a broken model.
		return nil, fmt.Errorf("the estimate %q failed: %s", e.expand(e.settings.Estimate, node.Point.Params, ""), failure.Error())
	} else if failure != nil {
		return nil, failure
	}
	return metrics, nil
}
