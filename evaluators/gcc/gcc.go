// Package gcc is the evaluator that searches gcc's flags and parameters. The user's own gcc builds every candidate,
// and a winner is a list of flags.
package gcc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/overtime"
)

// A Tuner builds the units of a problem or of a project.
type Tuner struct {
	setup core.Setup
	units []*unit
	// image is nil unless the units are those of a project, and imageSymbols then names all that it has.
	image        *object.File
	imageSymbols map[string]bool
	// verifies says that finalists get the built-in check.
	verifies bool
	// hasOthers says that another compiler has targets too.
	hasOthers bool
	// programs has the paths of the last that this process has built.
	programs []string
	// workspace is nil until this process has built a unit, and lastBuilt is that one.
	workspace *workspace
	lastBuilt *unit
}

// loadUnits reads them from the scratch folder, or has a function make them and leaves them there.
func (t *Tuner) loadUnits(make func() error) error {
	path := filepath.Join(t.setup.Scratch, "gcc-units.json")
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, json.Unmarshal(text, &t.units))
	}
	if err := make(); err != nil {
		return err
	}
	text, err = json.Marshal(t.units)
	return errors.Join(err, os.WriteFile(path, text, 0o666))
}

// prepareAll keeps the units that can be tuned, and warns of the others. If that leaves no target at all, it returns the first's fault.
func (t *Tuner) prepareAll(ctx context.Context, units []*unit, log hclog.Logger, finish func(u *unit, baseline string) error) error {
	t.nameSources(units)
	faults := make([]error, len(units))
	err := cproject.InParallel(len(units), func(i int) error {
		w, err := newWorkspace(t.setup.Scratch)
		if err != nil {
			return err
		}
		defer w.remove()
		path, fault := units[i].prepare(ctx, w, !t.runs())
		if fault == nil {
			fault = finish(units[i], path)
		}
		faults[i] = fault
		return nil
	})
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if len(units) > 0 && !slices.Contains(faults, nil) && !t.hasOthers {
		return fmt.Errorf("%s cannot be tuned: %w", units[0].Name, faults[0])
	}
	uses := map[string]int{}
	for i, u := range units {
		if faults[i] != nil {
			log.Warn(fmt.Sprintf("%s is not tuned: %s", u.Name, cproject.FirstError(faults[i])))
			continue
		}
		uses[u.Name]++
		if uses[u.Name] > 1 {
			u.Name += "#" + strconv.Itoa(uses[u.Name])
		}
		t.units = append(t.units, u)
	}
	return nil
}

func (t *Tuner) nameSources(units []*unit) {
	var sources []string
	for _, u := range units {
		for _, c := range u.Compiles {
			sources = append(sources, c.Path)
		}
	}
	pathOf := cproject.PortablePaths(sources, t.setup.Dir)
	for _, u := range units {
		for i, c := range u.Compiles {
			u.Compiles[i].Name = pathOf(c.Path)
		}
	}
}

// Has reports whether a target is one of the tuner's.
func (t *Tuner) Has(target string) bool {
	_, err := t.unit(target)
	return err == nil
}

func (t *Tuner) unit(target string) (*unit, error) {
	if i := slices.IndexFunc(t.units, func(u *unit) bool { return u.Name == target }); i >= 0 {
		return t.units[i], nil
	}
	return nil, fmt.Errorf("there is no target %q", target)
}

// timeOfEntry is about what the built-in check spends on one.
const timeOfEntry = 30 * time.Millisecond

// Describe implements [core.Evaluator].
func (t *Tuner) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{Metrics: metricNames(), Timed: []string{seconds}}
	for _, u := range t.units {
		target := core.Target{
			Name: u.Name, Space: u.Space, Fingerprint: u.Fingerprint, RunsBaseline: t.runs(), ExportTime: u.Took,
			Rules: core.HashOf(fmt.Sprint(t.imageSymbols, u.Guards.Roots, u.Guards.Placed, u.Space.PartKinds)),
		}
		if t.verifies {
			target.ExamineTime = 2*u.Took + time.Second + time.Duration(len(entriesOf(u.Guards.Own)))*timeOfEntry
		}
		if !t.runs() {
			target.Baseline = t.metrics(u, u.Guards.Own)
		}
		if u.Expected != nil && u.Expected.Simulated == nil {
			target.Recipe = target.Fingerprint // A check that runs on this machine can read anything.
		}
		d.Runs = d.Runs || u.Expected != nil
		d.Tools = "gcc " + u.GCC
		d.Targets = append(d.Targets, target)
	}
	return d, nil
}

// Build implements [core.Evaluator].
func (t *Tuner) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	u, err := t.unit(request.Target)
	if err != nil {
		return nil, err
	}
	code, err := t.build(ctx, u, request.Point, request.Fresh)
	if err != nil {
		return nil, err
	}
	if option := u.Guards.NewWarning(code); option != "" {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: "gcc gives a new warning " + option}
	}
	violations := u.Guards.Violations(code)
	build := &core.Build{Code: code.Hash, Metrics: t.metrics(u, code), Parts: u.parts(request.Point, code, violations)}
	if violations != nil {
		build.Broken = violations[0].Message
	}
	return build, nil
}

// build returns the code of a point. That of a finalist, which is built afresh, is kept for the rest of the run, and so
// is a program that is to be run.
func (t *Tuner) build(ctx context.Context, u *unit, p core.Point, isFresh bool) (code *gnu.Code, err error) {
	tuning, err := gnu.NewTuning(p)
	if err != nil {
		return nil, err
	}
	kept := t.keptPath(u, p)
	if text, err := os.ReadFile(kept + ".json"); err == nil && !isFresh {
		return code, json.Unmarshal(text, &code)
	}
	if err := t.askForTime(u); err != nil {
		return nil, err
	}
	if isFresh || t.lastBuilt != u {
		if err := t.renewWorkspace(u); err != nil {
			return nil, err
		}
	}
	code, path, err := t.workspace.build(ctx, u, tuning)
	if failed, ok := errors.AsType[*cproject.ToolError](err); ok && ctx.Err() == nil {
		failed.Stderr = tuning.WithoutNotes(failed.Stderr)
		return nil, &core.Failure{Cause: core.CauseBuild, Message: cproject.FirstError(failed), Output: failed.Tail()}
	}
	if err == nil && u.Expected != nil {
		err = t.keepProgram(path, kept)
	}
	if err != nil || !isFresh {
		return code, err
	}
	text, err := json.Marshal(code)
	return code, errors.Join(err, object.Replace(kept+".json", text))
}

// askForTime gives a slow build more than the timeout, unless the user has set that.
func (t *Tuner) askForTime(u *unit) error {
	const timeoutInBuilds = 20
	if _, isSet := t.setup.Settings["timeout"]; isSet {
		return nil
	}
	return overtime.Ask(max(t.setup.Timeout, timeoutInBuilds*u.Took))
}

func (t *Tuner) renewWorkspace(u *unit) (err error) {
	if t.workspace != nil {
		t.workspace.remove()
	}
	t.lastBuilt = u
	t.workspace, err = newWorkspace(t.setup.Scratch)
	return err
}

// keepProgram moves one to where [evaluator.Measure] finds it, and removes an old one.
func (t *Tuner) keepProgram(from, to string) error {
	const mostKept = 32
	t.programs = append(slices.DeleteFunc(t.programs, func(path string) bool { return path == to }), to)
	if len(t.programs) > mostKept {
		_ = os.Remove(t.programs[0]) // Another evaluator may have done so.
		t.programs = t.programs[1:]
	}
	return os.Rename(from, to)
}

func (t *Tuner) keptPath(u *unit, p core.Point) string {
	tuning, _ := gnu.NewTuning(p) // Its build reports any fault.
	return filepath.Join(t.setup.Scratch, "gcc-kept-"+core.HashOf(u.Name, fmt.Sprint(tuning)).String())
}

// chosen returns the code that is shipped for a finalist, or the baseline's for nil.
func (t *Tuner) chosen(ctx context.Context, u *unit, p *core.Point) (*gnu.Code, error) {
	p, err := t.shipped(ctx, u, p)
	if p == nil {
		return u.Guards.Own, err
	}
	return t.build(ctx, u, *p, false)
}

// newImportCost is a guess at the bytes that a library adds for a function that the image lacks.
const newImportCost = 64

// metrics counts, of an object in an image, only the functions that the linker keeps.
func (t *Tuner) metrics(u *unit, code *gnu.Code) core.Metrics {
	size := code.Size
	kept := u.Guards.Kept(code.Functions)
	if u.Link == nil && t.image != nil {
		imports := map[string]bool{}
		for _, f := range code.Functions {
			size.Text -= f.Size
		}
		for _, f := range kept {
			size.Text += f.Size
			for _, name := range f.Imports() {
				if len(t.imageSymbols) > 0 && !t.imageSymbols[name] && slices.Contains(code.Imports, name) {
					imports[name] = true
				}
			}
		}
		size.Text += newImportCost * int64(len(imports))
	}
	metrics := cproject.ImageMetrics(size, code.RAM)
	metrics[stack] = float64(guard.Stack([]*guard.Baseline{u.Guards.Baseline}, [][]*guard.Function{kept}))
	return metrics
}

// Rebuild implements [core.Exporter]. A trial is built just as the user will build it.
func (t *Tuner) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	for _, choice := range choices {
		u, err := t.unit(choice.Target)
		if err != nil {
			return nil, err
		}
		code, err := t.chosen(ctx, u, choice.Point)
		if err != nil {
			return nil, err
		}
		all = append(all, t.metrics(u, code))
	}
	return all, nil
}
