package llvm

import (
	"context"

	"github.com/attune/attune/core"
)

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{
		Metrics:  metricNames(),
		Memory:   e.setup.Memory,
		Timed:    []string{seconds},
		Tools:    e.Tools.Version,
		Files:    e.workerFiles(),
		Versions: map[string]string{"LLVM": e.Tools.Version},
	}
	for _, t := range e.targets {
		d.Runs = d.Runs || t.program.Expected != nil
		d.Checks = d.Checks || t.program.hasSuite()
		d.Targets = append(d.Targets, e.describeTarget(t))
	}
	return d, nil
}

func (e *evaluator) describeTarget(t *target) core.Target {
	described := core.Target{
		Name:         t.name,
		Space:        e.space(t),
		RunsBaseline: e.dynamic,
		Fingerprint:  t.fingerprint(e.Tools, e.dynamic),
		Rules:        t.rules(),
		ExportTime:   e.exportTime(t),
		ExamineTime:  t.examineTime(),
	}
	if t.program.Expected != nil && !t.program.simulated() {
		// A check that runs on this machine can read anything.
		described.Recipe = described.Fingerprint
	}
	if !e.dynamic {
		described.Baseline = t.baseline().Metrics
	}
	return described
}
