package app

import (
	"context"
	"fmt"
	"io"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/report"
)

// CountSpaces shows how many points each target of a problem has, and what each level and constraint removes.
func CountSpaces(ctx context.Context, console Console, p *problem.Problem, asJSON bool) error {
	write := func(targets []core.Target) error {
		var counts []report.SpaceCount
		for _, target := range targets {
			s, err := core.NewSpace(pointSpace(p, target.Space))
			if err != nil {
				return p.Locate(err)
			}
			counts = append(counts, report.CountSpace(target.Name, s))
		}
		return report.WriteSpaces(console.Out, counts, asJSON)
	}
	// If the file has the whole space, the program to tune need not exist yet.
	definition, _ := evaluators.Lookup(p.Use)
	if definition.SpaceInProblem && len(p.Setup.Space.Params) > 0 {
		return write([]core.Target{{Name: definition.Name, Space: p.Setup.Space}})
	}
	return withEvaluator(ctx, console, p, func(open *openProblem) error { return write(open.description.Targets) })
}

// pointSpace leaves out the parameter that only tells a problem's instances apart.
func pointSpace(p *problem.Problem, def core.SpaceDef) core.SpaceDef {
	if p.Instances == nil {
		return def
	}
	return def.Without(core.InstanceParam)
}

// Explain shows how a problem's evaluator came to its space.
func Explain(ctx context.Context, console Console, p *problem.Problem) error {
	return withEvaluator(ctx, console, p, func(open *openProblem) error {
		if open.description.Explanation == "" {
			return fmt.Errorf("the evaluator %s has no model to explain; 'attune space' shows its space", p.Use)
		}
		_, err := io.WriteString(console.Out, open.description.Explanation)
		return err
	})
}
