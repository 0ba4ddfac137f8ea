// Package project is the evaluator that shrinks the image of a project's own build. It records
// that build through attune cc, leaves the search to the evaluator of the project's compiler, and
// judges the winners by building again.
package project

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/gcc"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// settings are the keys of [evaluator].
type settings struct {
	Build   []string `json:"build" doc:"A command that builds everything, and compiles and links through attune cc."`
	Image   string   `json:"image" doc:"The ELF file that it makes."`
	Check   []string `json:"check" doc:"A command that tests the image."`
	Sources []string `json:"sources" doc:"The files to tune without -flto, if not all: files, folders or patterns."`
	Verify  bool     `json:"verify" doc:"Run each changed function against its source, on generated inputs."`
	Earlier string   `json:"earlier" doc:"For attune update: a file whose winners stand for the sources that get none."`
}

var defaultSettings = settings{Verify: true}

type evaluator struct {
	// Each of these is nil if its compiler has no part in the image.
	clang *llvm.ProjectTuner
	gcc   *gcc.Tuner
	builder
	recording *recording
	// options is nil if no option of the linker makes the image smaller.
	options *optionsTarget
	// advice is nil until the first image is asked for.
	advice []string
	// earlier is empty unless the settings name such a file.
	earlier *winners.File
}

// Open starts the evaluator. The first of a run builds the project, and the others read its recording.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	s, err := readSettings(setup)
	if err != nil {
		return nil, err
	}
	e := &evaluator{builder: builder{setup: setup, settings: s}, earlier: &winners.File{}}
	e.recording, err = e.loadRecording(ctx, log)
	if err != nil {
		return nil, err
	}
	if s.Earlier != "" && paths.IsFile(e.recording.Image) { // A worker has neither, and builds no image.
		e.advice = []string{} // The first run has given that.
		e.earlier, err = winners.Read(paths.Within(setup.Dir, s.Earlier))
		if err != nil {
			return nil, setting.Errorf("earlier", "%v", err)
		}
	}
	project, err := e.recording.project(s, setup.Dir)
	if err != nil {
		return nil, err
	}
	e.options = newOptionsTarget(e.recording.Link, project.Image)
	return e, e.openTuners(ctx, log, project)
}

func readSettings(setup core.Setup) (s settings, err error) {
	s = defaultSettings
	if err := setup.Decode(&s); err != nil {
		return s, err
	}
	switch {
	case setting.HasSpace(setup) || setup.Targets != nil:
		return s, setting.Errorf("use", "project finds its own targets and space; remove [[target]], [space] and [[param]]")
	case len(s.Build) == 0:
		return s, setting.Errorf("build", `must be the project's build, as in: build = ["make", "-B", "CC=attune cc clang"]`)
	case s.Image == "":
		return s, setting.Errorf("image", `must name the ELF file that the build makes, as in: image = "build/fw.elf"`)
	case s.Check != nil && len(s.Check) == 0:
		return s, setting.Errorf("check", `must begin with a program, as in: check = ["make", "test"]`)
	}
	if i := slices.IndexFunc(setup.Needs, func(name string) bool { return !slices.Contains(metrics, name) }); i >= 0 {
		name := setup.Needs[i]
		return s, usage.KeyErrorf("objective", "a project has no metric %q%s", name, usage.Suggest(name, metrics))
	}
	return s, nil
}

var metrics = []string{"size", "text", "data", "bss", "flash", "ram", "stack"}

func (e *evaluator) Describe(ctx context.Context) (d *core.Description, err error) {
	d = &core.Description{}
	if e.clang != nil {
		d, err = e.clang.Describe(ctx)
		if err != nil {
			return nil, err
		}
	}
	if e.gcc != nil {
		ofGCC, err := e.gcc.Describe(ctx)
		if err != nil {
			return nil, err
		}
		d.Targets = append(d.Targets, ofGCC.Targets...)
		d.Tools = strings.Trim(d.Tools+", "+ofGCC.Tools, ", ")
		d.Files = append(d.Files, e.markOfGCC())
	}
	d.HasImage = true
	d.CheckTime = e.recording.Took * 3 // A build with winners is slower, and the check takes its time.
	d.Metrics = metrics
	d.Timed = nil
	d.Files = append(d.Files, e.recordingPath(), e.recording.Symbols)
	if e.options != nil {
		e.options.stack, err = e.stack(ctx, nil, &winners.File{})
		d.Targets = append(d.Targets, e.options.describe())
	}
	return d, err
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (build *core.Build, err error) {
	if e.isOfClang(request.Target) {
		return e.clang.Build(ctx, request)
	}
	if request.Target != optionsName {
		return e.gcc.Build(ctx, request)
	}
	e.options.stack, err = e.stack(ctx, nil, &winners.File{})
	return &core.Build{Metrics: e.options.metrics(request.Point)}, err
}

// Measure is never called, since no trial is run.
func (e *evaluator) Measure(context.Context, core.Request) (core.Metrics, error) {
	return nil, errors.ErrUnsupported
}

func (e *evaluator) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	if !e.isOfClang(request.Target) {
		return nil, nil
	}
	return e.clang.Show(ctx, request)
}

// Rebuild builds the objects of the choices as attune cc does.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	for _, choice := range choices {
		rebuilt := []core.Metrics{{}} // The options have been linked with already.
		if e.isOfClang(choice.Target) {
			rebuilt, err = e.clang.Rebuild(ctx, []core.Choice{choice})
		} else if choice.Target != optionsName {
			rebuilt, err = e.gcc.Rebuild(ctx, []core.Choice{choice})
		}
		if err != nil {
			return nil, err
		}
		all = append(all, rebuilt...)
	}
	return all, nil
}

func (e *evaluator) Examine(ctx context.Context, choice core.Choice) (*core.Examination, error) {
	switch {
	case e.isOfClang(choice.Target):
		return e.clang.Examine(ctx, choice)
	case choice.Target != optionsName:
		return e.gcc.Examine(ctx, choice)
	}
	return nil, nil
}

// Export gives the winners file alone: the project's own build does the rest.
func (e *evaluator) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	text, err := e.winnersText(ctx, choices)
	return &core.Export{Files: map[string][]byte{winners.Name: text}}, err
}

func (e *evaluator) winnersText(ctx context.Context, choices []core.Choice) (_ []byte, err error) {
	isOfOptions := func(c core.Choice) bool { return c.Target == optionsName }
	file := &winners.File{}
	if e.clang != nil {
		file, err = e.clang.Winners(ctx, slices.DeleteFunc(slices.Clone(choices), func(c core.Choice) bool { return !e.isOfClang(c.Target) }))
		if err != nil {
			return nil, err
		}
	}
	if e.gcc != nil {
		ofGCC, err := e.gcc.Winners(ctx, choices)
		if err != nil {
			return nil, err
		}
		file.Winners = append(file.Winners, ofGCC...)
	}
	file.Image = e.settings.Image
	if i := slices.IndexFunc(choices, isOfOptions); i >= 0 {
		file.Winners = append(file.Winners, e.options.winner(choices[i].Point))
	}
	file.Fill(e.earlier)
	if err := e.listUntuned(file); err != nil {
		return nil, err
	}
	return file.Text()
}
