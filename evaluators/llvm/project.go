package llvm

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/winners"
)

// A ProjectTuner is the evaluator for the sources of a project's image. Each source is a target,
// and so is the module of a link with LTO. Their sizes are estimates of what the linker keeps.
type ProjectTuner struct{ *evaluator }

// OpenProject is [Open] for a project whose build has been recorded.
func OpenProject(
	ctx context.Context, setup core.Setup, log hclog.Logger, project *cproject.Project,
) (*ProjectTuner, error) {
	e, err := open(ctx, setup, log, project)
	return &ProjectTuner{e}, err
}

// addProjectProgram lists the project's sources.
func (e *evaluator) addProjectProgram(ctx context.Context) error {
	p := &program{Settings: new(defaultSettings()), Image: newImage(e.project)}
	p.Settings.Verify = e.project.Verify
	compilers := compilers{}
	if link := e.project.Link; link != nil {
		s := &source{
			Name:     e.project.Name,
			Dir:      link.Dir,
			Argument: link.Module.Merged,
			Module:   link.Module,
			Flags:    toolchain.Flags{Compiler: link.Command.Compiler},
			Outputs:  []string{link.Output},
			settings: p.Settings,
			given:    link.Module.Flags,
		}
		if untouched := link.Module.Untouched; untouched != nil {
			s.Argument = untouched.Merged
		}
		s.clang, s.fault = compilers.identify(ctx, s.Dir, s.Flags.Compiler)
		p.Sources = append(p.Sources, s)
	}
	for _, entry := range e.project.Entries {
		s, err := e.sourceOf(ctx, p, entry, compilers)
		if err != nil {
			return err
		}
		p.Sources = append(p.Sources, s)
	}
	e.Programs = append(e.Programs, p)
	return nil
}

// buildsInProcess reports whether attune cc builds a source's winner so. Only stock tools
// can run in the folder where inline assembly finds its files.
func (e *evaluator) buildsInProcess(s *source) bool { return e.project != nil && s.Includes == nil }

// Winners returns the file with which attune cc builds the choices.
func (p *ProjectTuner) Winners(ctx context.Context, choices []core.Choice) (*winners.File, error) {
	_, file, err := p.winnersOf(ctx, choices)
	return file, err
}

// Stack returns the deepest use of the stack by all sources together, with the choices, and otherwise with the
// winners of an earlier file, which may be nil. The error is a failure if that has grown by more than the guard allows.
func (p *ProjectTuner) Stack(ctx context.Context, choices []core.Choice, earlier *winners.File) (int64, error) {
	var (
		guards          []*guard.Baseline
		baseline, tuned [][]*guard.Function
	)
	for _, t := range p.targets {
		s := t.sources[0]
		functions := s.Guards.Functions
		point, err := p.pointOf(ctx, t, choices, earlier)
		if err != nil {
			return 0, err
		}
		if point != nil {
			code, err := p.buildSource(ctx, t, s, point)
			if err != nil {
				return 0, err
			}
			functions = code.Functions
		}
		guards = append(guards, s.Guards)
		baseline = append(baseline, s.Guards.Kept(s.Guards.Functions))
		tuned = append(tuned, s.Guards.Kept(functions))
	}
	before := guard.Stack(guards, baseline)
	after := guard.Stack(guards, tuned)
	if after > guard.StackLimit(before) {
		message := fmt.Sprintf("the image's stack grows from %d to %d bytes", before, after)
		return 0, &core.Failure{Cause: core.CauseGuard, Message: message}
	}
	return after, nil
}

// pointOf returns the point that a target is built with, or nil for its baseline.
func (p *ProjectTuner) pointOf(ctx context.Context, t *target, choices []core.Choice, earlier *winners.File) (*core.Point, error) {
	if i := slices.IndexFunc(choices, func(c core.Choice) bool { return c.Target == t.name && c.Point != nil }); i >= 0 {
		r, err := p.repair(ctx, t, *choices[i].Point)
		if err != nil {
			return nil, err
		}
		return &r.Point, nil
	}
	if earlier == nil {
		return nil, nil
	}
	if w := earlier.Find(t.name); w != nil && !w.Baseline {
		return new(w.Whole().Core()), nil
	}
	return nil, nil
}

// HasHidden reports whether the module of the link defines a function that the linker has made local.
func (p *ProjectTuner) HasHidden(function string) bool {
	return slices.Contains(p.Programs[0].Image.Hidden, function)
}
