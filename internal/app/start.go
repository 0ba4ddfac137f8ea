package app

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/winners"
)

// readStart reads the winners file of --start, less the steps that the problem takes before any point.
func readStart(path string, p *problem.Problem) (*winners.File, error) {
	file, err := winners.Read(path)
	if err != nil {
		return nil, usage.Errorf("--start: %v", err)
	}
	definition, _ := evaluators.Lookup(p.Use)
	if definition.Editor == nil {
		return file, nil
	}
	steps := definition.Editor.Steps(p.Setup.Settings)
	for i, w := range file.Winners {
		taken := steps[w.Target]
		if slices.Equal(taken, w.Sequence[:min(len(taken), len(w.Sequence))]) {
			file.Winners[i].Sequence = w.Sequence[len(taken):]
		}
	}
	return file, nil
}

// addStarts puts each target's winner, and the shared points that are for it, among its starts.
func addStarts(console Console, p *openProblem, path string) error {
	file, err := readStart(path, p.Problem)
	if err != nil {
		return err
	}
	isForProblem, err := addStartsFrom(console, p, file, path)
	if err == nil && !isForProblem {
		first := p.description.Targets[0].Name
		return usage.Errorf("--start: %s has no winner for a target of this problem, such as %s", path, first)
	}
	return err
}

// addStartsFrom takes the file that was read from a path, and reports whether it names any target.
func addStartsFrom(console Console, p *openProblem, file *winners.File, path string) (isForProblem bool, err error) {
	targets := p.description.Targets
	for i, target := range targets {
		points, isNamed := pointsFor(file, target)
		isForProblem = isForProblem || isNamed
		if points == nil {
			continue
		}
		s, err := core.NewSpace(target.Space)
		if err != nil {
			return false, err
		}
		var starts []core.Point
		for _, point := range points {
			start := fitToSpace(point.Core(), s)
			if err := s.Check(start); err != nil {
				console.say("%s cannot start from a point of %s: %v.", target.Name, path, err)
				continue
			}
			starts = append(starts, start)
		}
		// The first start stays first: it is the one nearest to the baseline.
		own := target.Space.Starts
		targets[i].Space.Starts = slices.Insert(slices.Clone(own), min(1, len(own)), starts...)
	}
	return isForProblem, nil
}

// pointsFor returns those of a file that are for a target. isNamed is true as well if its winner is the baseline.
func pointsFor(file *winners.File, target core.Target) (points []winners.Point, isNamed bool) {
	for _, winner := range file.Winners {
		if winner.Target != target.Name {
			continue
		}
		isNamed = true
		if !winner.Baseline {
			points = append(points, winner.Whole())
		}
	}
	for _, shared := range file.Shared {
		if shared.Group == "" || shared.Group == target.Group {
			points = append(points, shared.Point)
		}
	}
	return points, isNamed || points != nil
}

// fitToSpace drops the phases and parameters that a space no longer has, and adds its new parameters.
func fitToSpace(p core.Point, s *core.Space) core.Point {
	isGone := func(name string) bool {
		return !slices.ContainsFunc(s.Phases, func(phase core.Phase) bool { return phase.Name == name })
	}
	p.Sequence = slices.DeleteFunc(p.Sequence, isGone)
	if !s.HasParts && len(s.PartKinds) == 0 {
		p.Parts = nil
	}
	for part, sequence := range p.Parts {
		isUnknown := func(name string) bool { return isGone(name) && !s.HasSwitch(part, name) }
		p.Parts[part] = slices.DeleteFunc(sequence, isUnknown)
	}
	given := p.Params
	p.Params = maps.Clone(s.Start.Params)
	for name, value := range given {
		if s.ParamIndex(name) >= 0 {
			p.Params[name] = value
		}
	}
	if !s.IsPoint(p) {
		return s.Complete(p, s.Start)
	}
	return p
}
