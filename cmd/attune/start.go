package main

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/winners"
)

// readStart reads winners, less the steps that the problem takes before any point.
func readStart(path string, problem *problemfile.Problem) (*winners.File, error) {
	file, err := winners.Read(path)
	if err != nil {
		return nil, usage.Errorf("--start: %v", err)
	}
	definition, _ := evaluators.Lookup(problem.Use)
	if definition.Editor == nil {
		return file, nil
	}
	steps := definition.Editor.Steps(problem.Setup.Settings)
	for i, w := range file.Winners {
		taken := steps[w.Target]
		if slices.Equal(taken, w.Sequence[:min(len(taken), len(w.Sequence))]) {
			file.Winners[i].Sequence = w.Sequence[len(taken):]
		}
	}
	return file, nil
}

// addStarts puts each target's winner, and the shared points that are for it, among
// its starts. Phases that it no longer has are left out.
func addStarts(targets []core.Target, problem *problemfile.Problem, path string) error {
	file, err := readStart(path, problem)
	if err != nil {
		return err
	}
	known := false
	for i, target := range targets {
		var points []winners.Point
		for _, winner := range file.Winners {
			if known = known || winner.Target == target.Name; winner.Target == target.Name && !winner.Baseline {
				points = append(points, winner.Point)
			}
		}
		for _, shared := range file.Shared {
			if shared.Group == "" || shared.Group == target.Group {
				points, known = append(points, shared.Point), true
			}
		}
		if points == nil {
			continue
		}
		space, err := core.NewSpace(target.Space)
		if err != nil {
			return err
		}
		var starts []core.Point
		for _, point := range points {
			p := fit(space, point.Core())
			if err := space.Check(p); err != nil {
				say("%s cannot start from a point of %s: %v.", target.Name, path, err)
			} else {
				starts = append(starts, p)
			}
		}
		// The first start stays first: it is the one nearest to the baseline.
		targets[i].Space.Starts = slices.Insert(slices.Clone(target.Space.Starts), min(1, len(target.Space.Starts)), starts...)
	}
	if !known {
		return usage.Errorf("--start: %s has no winner for a target of this problem, such as %s", path, targets[0].Name)
	}
	return nil
}

func fit(space *core.Space, p core.Point) core.Point {
	gone := func(name string) bool {
		return !slices.ContainsFunc(space.Phases, func(phase core.Phase) bool { return phase.Name == name })
	}
	if p.Sequence = slices.DeleteFunc(p.Sequence, gone); !space.HasParts {
		p.Parts = nil
	}
	for name, sequence := range p.Parts {
		p.Parts[name] = slices.DeleteFunc(sequence, gone)
	}
	given := p.Params
	p.Params = maps.Clone(space.Start.Params)
	for name := range p.Params {
		if value, ok := given[name]; ok {
			p.Params[name] = value
		}
	}
	return p
}
