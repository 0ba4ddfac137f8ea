package llvm

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/setting"
)

// simulated reports whether the check runs the program on the simulator.
func (p *program) simulated() bool {
	check := p.Settings.Check
	return cproject.IsBareARM(p.Sources[0].Machine.Triple) && check != nil && check[0] == cproject.ProgramWord
}

// checkOf returns the way to run a program.
func (e *evaluator) checkOf(p *program) cproject.Check {
	return cproject.Check{
		Dir:       e.setup.Dir,
		Command:   p.Settings.Check,
		Stdin:     p.Settings.Stdin,
		Inputs:    p.Settings.Inputs,
		LDFlags:   p.Settings.LDFlags,
		Path:      e.programPath(),
		Timeout:   e.setup.Timeout,
		Simulated: p.simulated(),
		Model:     p.Settings.Model,
	}
}

// runBaseline learns what a program's candidates must do.
func (e *evaluator) runBaseline(ctx context.Context, p *program, log hclog.Logger) error {
	baseline, err := e.link(ctx, p, nil)
	if err != nil {
		return setting.Errorf("check",
			"needs a whole program, but the sources do not link (libraries go in ldflags): %v", err)
	}
	p.Expected, err = e.checkOf(p).Expect(ctx, baseline, log)
	return err
}

// runCheck compares what a linked program does with what the baseline did.
func (e *evaluator) runCheck(ctx context.Context, p *program, linked []byte) (core.Metrics, error) {
	return e.checkOf(p).Run(ctx, linked, p.Expected)
}
