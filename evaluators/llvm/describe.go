package llvm

import (
	"context"

	"github.com/attune/attune/core"
)

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{Metrics: metricNames(), Timed: []string{seconds}, Tools: e.Tools.Version}
	d.Files, d.Versions = e.files(), map[string]string{"LLVM": e.Tools.Version}
	for _, t := range e.targets {
		d.Runs, d.Checks = d.Runs || t.program.Check != nil, d.Checks || t.program.Settings.Check != nil && t.program.Check == nil
		described := core.Target{Name: t.name, Space: e.space(t), RunsBaseline: e.dynamic, Fingerprint: t.fingerprint(e.Tools, e.dynamic)}
		described.Rules = t.rules()
		if t.program.Check != nil && !t.program.simulated() {
			// A check that runs on this machine can read anything.
			described.Recipe = described.Fingerprint
		}
		if !e.dynamic {
			described.Baseline = t.baseline().Metrics
		}
		d.Targets = append(d.Targets, described)
	}
	return d, nil
}
