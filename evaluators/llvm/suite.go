package llvm

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/internal/winners"
)

// suiteTimeouts is the time that a project's own test gets, in timeouts.
const suiteTimeouts = 20

// Check runs each project's own test on the choices.
func (e *evaluator) Check(ctx context.Context, choices []core.Choice) error {
	objects, _, err := e.buildChoices(ctx, choices)
	if err != nil {
		return err
	}
	all := slices.Clone(choices)
	for _, t := range e.targets {
		if !slices.ContainsFunc(choices, func(c core.Choice) bool { return c.Target == t.name }) {
			all = append(all, core.Choice{Target: t.name})
		}
	}
	export, err := e.Export(ctx, all)
	if err != nil {
		return err
	}
	if _, err := export.Write(e.scratch("suite")); err != nil {
		return err
	}
	for _, p := range e.Programs {
		if !p.hasSuite() {
			continue
		}
		suite := cproject.Suite{
			Dir:     e.setup.Dir,
			Command: p.Settings.Check,
			Timeout: suiteTimeouts * e.setup.Timeout,
			Scratch: e.setup.Scratch,
			Winners: filepath.Join(e.scratch("suite"), winners.Name),
		}
		substitutes := p.substitutes(objects)
		if err := suite.Run(ctx, substitutes); err != nil {
			return err
		}
		// The test itself is examined once, when the baselines are checked.
		if choices != nil {
			continue
		}
		if err := suite.CheckUsesObjects(ctx, substitutes); err != nil {
			return err
		}
	}
	return nil
}

// hasSuite reports whether the check is the project's own test, for which attune links nothing.
func (p *program) hasSuite() bool { return p.Settings.Check != nil && p.Expected == nil }

func (p *program) substitutes(objects map[*source]string) []cproject.Substitute {
	var all []cproject.Substitute
	for _, s := range p.Sources {
		all = append(all, cproject.Substitute{Source: s.Name, Outputs: s.Outputs, Baseline: s.Object, Tested: objects[s]})
	}
	return all
}
