package llvm

import (
	"context"
	"errors"
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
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
		var repaired *repair
		if choice.Point != nil {
			repaired, err = e.repair(ctx, t, *choice.Point)
			if err != nil {
				return r, nil, err
			}
			choice.Point = &repaired.Point
		}
		for _, s := range t.sources {
			o, err := e.object(t, s, choice.Point)
			if err != nil {
				return r, nil, err
			}
			r.Objects = append(r.Objects, o)
			file.Level = s.Flags.Search
		}
		winner, err := e.describeWinner(ctx, t, repaired)
		if err != nil {
			return r, nil, err
		}
		file.Winners = append(file.Winners, winner)
		for _, s := range t.cold {
			r.Objects = append(r.Objects, s.untuned())
			kept := winners.Winner{Target: s.Name, Baseline: true, Sources: []winners.Source{s.describe()}}
			file.Winners = append(file.Winners, kept)
		}
	}
	return r, file, nil
}

// takeStamps does so for the sources that keep their baselines. A project's winners file lists none of those.
func (e *evaluator) takeStamps(ctx context.Context, choices []core.Choice) error {
	var sources []*source
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return err
		}
		sources = append(sources, t.cold...)
		if e.project == nil && choice.Point == nil {
			sources = append(sources, t.sources...)
		}
	}
	return cproject.InParallel(len(sources), func(i int) error {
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
