package llvm

import (
	"context"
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

// Objects returns the part that each source has in the image's stack, with the points that a function gives, or nil.
// Those among the choices are new, and may still need to be repaired.
func (p *ProjectTuner) Objects(
	ctx context.Context, choices []core.Choice, pointOf func(target string) *core.Point,
) (objects []guard.Object, err error) {
	for _, t := range p.targets {
		s, point := t.sources[0], pointOf(t.name)
		if slices.ContainsFunc(choices, func(c core.Choice) bool { return c.Target == t.name && c.Point != nil }) {
			r, err := p.repair(ctx, t, *point)
			if err != nil {
				return nil, err
			}
			point = &r.Point
		}
		functions := s.Guards.Functions
		if point != nil {
			code, err := p.buildSource(ctx, t, s, point)
			if err != nil {
				return nil, err
			}
			functions = code.Functions
		}
		objects = append(objects, guard.Object{Baseline: s.Guards, Tuned: functions})
	}
	return objects, nil
}

// HasHidden reports whether the module of the link defines a function that the linker has made local.
func (p *ProjectTuner) HasHidden(function string) bool {
	return slices.Contains(p.Programs[0].Image.Hidden, function)
}

// FindClang returns the path of the one that attune uses if it is given none.
func FindClang(ctx context.Context) (string, error) {
	tools, err := toolchain.Find(ctx, "")
	if err != nil {
		return "", err
	}
	return tools.Clang, nil
}
