package llvm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/winners"
)

// Export gives a Makefile, and the winners file that attune cc reads.
func (e *evaluator) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	r, file, err := e.winnersOf(ctx, choices)
	if err != nil {
		return nil, err
	}
	if r.Objects == nil {
		return nil, errors.New("there is nothing to export")
	}
	rules, err := r.Makefile()
	if err != nil {
		return nil, err
	}
	text, err := file.Text()
	files := map[string][]byte{makefile.Name: makefile.Finish(rules, outputsOf(r)), winners.Name: text}
	return &core.Export{Files: files, Command: []string{"make", "-C"}}, err
}

// winnersOf returns the choices as a Makefile builds them, and as attune cc does.
func (e *evaluator) winnersOf(ctx context.Context, choices []core.Choice) (recipe.Recipe, *winners.File, error) {
	r := recipe.Recipe{Tools: e.Tools}
	file := &winners.File{LLVM: e.Tools.Release}
	if err := e.takeStamps(ctx, choices); err != nil {
		return r, nil, err
	}
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return r, nil, err
		}
		choice.Point, err = e.repair(ctx, t, choice.Point)
		if err != nil {
			return r, nil, err
		}
		winner := winners.Winner{Target: t.name, Baseline: choice.Point == nil}
		if !winner.Baseline {
			winner.Point = winners.PointOf(*choice.Point, e.unsetOptions(t))
		}
		for _, s := range t.sources {
			o, err := e.object(t, s, choice.Point)
			if err != nil {
				return r, nil, err
			}
			r.Objects = append(r.Objects, o)
			file.Level = s.Flags.Search
			tuned := winners.Source{
				Path: s.Path, Stamp: s.stamp, Baseline: s.Flags.Baseline, Level: s.Flags.Search,
				OptNone: s.Frozen, AfterBaseline: o.AfterBaseline, Link: s.Module != nil,
			}
			if slices.ContainsFunc(o.Steps().Phases, func(p *phases.Phase) bool { return p.Name == phases.InlineAsBaselineName }) {
				tuned.Inlined = s.Inlined.Functions
				tuned.InlinedCalls = s.Inlined.Calls
			}
			if o.Tuned && e.buildsInProcess(s) {
				if err := e.describeInput(ctx, t, choice.Point, &tuned); err != nil {
					return r, nil, err
				}
			}
			winner.Sources = append(winner.Sources, tuned)
		}
		file.Winners = append(file.Winners, winner)
		for _, s := range t.cold {
			r.Objects = append(r.Objects, s.untuned())
			kept := winners.Source{Path: s.Path, Stamp: s.stamp, Baseline: s.Flags.Baseline, Level: s.Flags.Search}
			file.Winners = append(file.Winners, winners.Winner{Target: s.Name, Baseline: true, Sources: []winners.Source{kept}})
		}
	}
	return r, file, nil
}

// takeStamps does so for the sources that the winners file is to list. A project's lists no baselines.
func (e *evaluator) takeStamps(ctx context.Context, choices []core.Choice) error {
	var sources []*source
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return err
		}
		if e.project == nil || choice.Point != nil {
			sources = append(sources, t.allSources()...)
		}
	}
	return inParallel(len(sources), func(i int) error {
		_, err := sources[i].takeStamp(ctx)
		return err
	})
}

// outputsOf names all that the Makefile writes or removes. It has the temporary files of
// untuned objects too, so that a folder can be judged before there is a winner.
func outputsOf(r recipe.Recipe) []string {
	var outputs []string
	for i, o := range r.Objects {
		outputs = append(outputs, o.Stem+".o")
		for _, extension := range []string{"", ".next", ".names", ".hide", ".show", ".small", ".list", ".flags", ".calls", ".base", ".*"} {
			outputs = append(outputs, fmt.Sprintf("phases-%d.ir%s", i, extension))
		}
	}
	return outputs
}
