// Package command is the evaluator that tunes the parameters of any program. It
// may build the program first, and reads metrics from its last line of output.
package command

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/internal/paths"
)

type evaluator struct {
	settings
	setup core.Setup
	log   hclog.Logger
	// builds holds the latest, the newest last; made counts them all.
	builds []artifact
	made   int
	// folder is set if builds write to the problem's own folder.
	folder *folder
	// rebuilds says that the build has been seen to follow its parameters.
	rebuilds bool
	// makeInBuild and makeInRun say how those commands use make.
	makeInBuild, makeInRun makeUse
	// baselineValues is the setting, with each value as its parameter spells it.
	baselineValues map[string]core.Value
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
	if err := e.checkSettings(); err != nil {
		return nil, err
	}
	// It mostly waits, and to wake a second thread would double what a trial costs here.
	runtime.GOMAXPROCS(1)
	if e.inPlace() {
		if err := e.lockFolder(ctx); err != nil {
			return nil, err
		}
	}
	if e.Model != "" {
		return e, e.prepareSimulator(ctx)
	}
	return e, nil
}

func (e *evaluator) paramNames() (names []string) {
	for _, p := range e.placeholderSpace().Params {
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
	e.warnOfUnusedNames()
	d := &core.Description{
		Metrics: []string{"seconds", "value"}, MoreMetrics: true, Timed: append([]string{"seconds"}, e.Timed...),
		Runs: true, OnlyRuns: e.settings.Build == nil, Estimates: e.settings.Estimate != nil, Serial: e.inPlace(),
		Targets: []core.Target{
			{Name: e.name(), Space: e.setup.Space, RunsBaseline: e.Baseline != nil, Fingerprint: fingerprint},
		},
	}
	d.Files, d.Versions, err = e.splitForWorkers(files)
	if err != nil {
		return nil, err
	}
	d.Targets[0].Recipe, err = e.recipe(d.Versions)
	if e.simulator != nil {
		d.Metrics = append([]string{"size"}, arm.Metrics...)
		d.MoreMetrics = false
		d.Timed = nil
		d.Targets[0].Fingerprint = core.HashOf(fingerprint.String(), e.simulator.Fingerprint().String())
	}
	return d, err
}

func (e *evaluator) warnOfUnusedNames() {
	for _, name := range e.paramNames() {
		if !mentions(slices.Concat(e.settings.Build, e.Run), name) {
			e.log.Warn(fmt.Sprintf("no command has {%s}, so that parameter changes nothing", name))
		}
	}
	for _, name := range e.Timed {
		if !slices.Contains(e.setup.Needs, name) {
			e.log.Warn(fmt.Sprintf("timed names %q, which the objective does not use%s",
				name, usage.Suggest(name, e.setup.Needs)))
		}
	}
}

func (e *evaluator) name() string {
	return strings.NewReplacer("{", "", "}", "").Replace(filepath.Base(e.Run[0]))
}

func (e *evaluator) values(request core.Request) map[string]core.Value {
	if request.Baseline {
		return e.baselineValues
	}
	return e.valuesOf(request.Point)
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
	}
	if e.simulator != nil {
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
	run, err := e.execute(ctx, e.expand(e.Run, values, program), env)
	if err != nil {
		return nil, err
	}
	metrics, failure := e.readMetrics(run)
	if failure != nil {
		failure.Command = e.reproduce(values, e.settings.Build, e.Run)
		return nil, failure
	}
	return metrics, nil
}

func (e *evaluator) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	run, err := e.execute(ctx, e.expand(e.settings.Estimate, e.valuesOf(node.Point), ""), nil)
	if err != nil {
		return nil, err
	}
	metrics, failure := e.readMetrics(run)
	if failure != nil && failure.Limit == nil {
		// To take this for a hopeless subtree would hide a broken model.
		return nil, fmt.Errorf("the estimate %q failed: %s",
			e.expand(e.settings.Estimate, e.valuesOf(node.Point), ""), failure.Error())
	}
	if failure != nil {
		return nil, failure
	}
	return metrics, nil
}
