package llvm

import (
	"slices"

	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/setting"
)

const (
	seconds = "seconds"
	// stack is the deepest use of the stack, in bytes.
	stack = "stack"
)

func metricNames() []string {
	return append([]string{"size", "text", "data", "bss", stack, seconds}, arm.Metrics...)
}

func isSimulated(metric string) bool { return slices.Contains(arm.Metrics, metric) }
func isDynamic(metric string) bool   { return metric == seconds || isSimulated(metric) }
func isStatic(metric string) bool    { return !isDynamic(metric) }

// checkMetrics refuses those that a program's machine does not have.
func (e *evaluator) checkMetrics(p *program) error {
	switch {
	case p.simulated() && slices.Contains(e.setup.Needs, seconds):
		return setting.Errorf("cflags",
			"are for an ARM machine, which is simulated and has no seconds; use the metric cycles")
	case p.simulated():
		return nil
	case slices.ContainsFunc(e.setup.Needs, isSimulated):
		return setting.Errorf("cflags", "must choose an ARM machine for the simulator to count on, as in: "+
			`cflags = ["--target=arm-none-eabi", "-mcpu=cortex-m4"]; and a check must begin with {program}`)
	case p.Settings.Model != "":
		return setting.Errorf("model", "is for a check that runs on the ARM simulator, and this one does not")
	}
	return nil
}
