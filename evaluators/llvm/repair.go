package llvm

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

// repair returns the point that attune cc is to build for one that the search has found.
//
// Its code can differ a little from the engine's, as package inprocess explains. Among the hundreds of
// functions of an image, one may then break a guard that it kept in its trial, and that would cost the
// whole winner. So each such function is given the general sequences in turn, until it keeps the guards.
func (e *evaluator) repair(ctx context.Context, t *target, p *core.Point) (*core.Point, error) {
	s := t.sources[0]
	if p == nil || !e.buildsInProcess(s) || len(p.Parts) == 0 {
		return p, nil
	}
	repaired := p.Clone()
	for _, tail := range phases.ImageTails() {
		code, err := e.buildSource(ctx, t, s, &repaired)
		if err != nil {
			return nil, err
		}
		violations := s.Guards.Check(code.Functions)
		if violations == nil || slices.ContainsFunc(tail, func(name string) bool { return t.phases[name] == nil }) {
			break
		}
		for _, violation := range violations {
			for _, name := range violation.Functions {
				repaired.Parts[name] = tail
			}
		}
	}
	return &repaired, nil
}
