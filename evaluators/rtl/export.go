package rtl

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
	"github.com/attune/attune/internal/winners"
)

// codeWith returns the program's code with some choices, each built from the start.
func (e *evaluator) codeWith(choices []core.Choice) (code []*emit.Code, targets []*target, err error) {
	code = slices.Clone(e.baseline)
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return nil, nil, err
		}
		targets = append(targets, t)
		if choice.Point != nil {
			f, err := replay(t.start, choice.Point.Sequence)
			if err != nil {
				return nil, nil, err
			}
			code[t.index] = emit.Finish(f)
		}
	}
	return code, targets, nil
}

// Rebuild runs the very program that Export gives.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	code, targets, err := e.codeWith(choices)
	if err != nil {
		return nil, err
	}
	outcome, err := e.run(ctx, code, true)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		all = append(all, metricsOf(code[t.index], profileOf(outcome, t)))
	}
	return all, nil
}

// Export gives the program, its listing, and the steps that build it again.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	code, targets, err := e.codeWith(choices)
	if err != nil {
		return nil, err
	}
	linked, err := e.program.link(code)
	if err != nil {
		return nil, err
	}
	var file winners.File
	for i, t := range targets {
		winner := winners.Winner{Target: t.start.Name}
		sequence := letters(t.batch)
		if p := choices[i].Point; p != nil {
			sequence = p.Sequence
		}
		winner.Sequence = slices.Concat(e.Steps[winner.Target], sequence)
		file.Winners = append(file.Winners, winner)
	}
	for _, t := range e.targets {
		if steps := e.Steps[t.start.Name]; steps != nil && !slices.Contains(targets, t) {
			point := winners.Point{Sequence: slices.Concat(steps, letters(t.batch))}
			file.Winners = append(file.Winners, winners.Winner{Target: t.start.Name, Point: point})
		}
	}
	text, err := file.Text()
	files := map[string][]byte{
		"program":     linked.ELF,
		"program.lst": []byte("@ Written by attune.\n" + linked.Listing()),
		winners.Name:  text,
	}
	return &core.Export{Files: files}, err
}
