package llvm

import (
	"context"
	"errors"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/internal/winners"
)

// Export gives a Makefile, and the winners file that attune cc reads.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	r, file := recipe.Recipe{Tools: e.Tools}, winners.File{LLVM: e.Tools.Release}
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return nil, err
		}
		winner := winners.Winner{Target: t.name, Baseline: choice.Point == nil}
		if !winner.Baseline {
			winner.Point = winners.PointOf(*choice.Point, e.space(t).Starts[0])
		}
		for _, s := range t.sources {
			o, err := e.object(t, s, choice.Point)
			if err != nil {
				return nil, err
			}
			r.Objects, file.Level = append(r.Objects, o), s.Flags.Search
			winner.Sources = append(winner.Sources, winners.Source{Path: s.Path, Stamp: s.Stamp, Baseline: s.Flags.Baseline, Level: s.Flags.Search, OptNone: s.Frozen})
		}
		file.Winners = append(file.Winners, winner)
	}
	if r.Objects == nil {
		return nil, errors.New("there is nothing to export")
	}
	makefile, err := r.Makefile()
	if err != nil {
		return nil, err
	}
	text, err := file.Text()
	return &core.Export{Files: map[string][]byte{"Makefile": makefile, winners.Name: text}, Command: []string{"make", "-C"}}, err
}
