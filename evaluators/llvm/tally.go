package llvm

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/object"
)

// A tally sums sources, or their functions of one name.
type tally struct {
	name  string
	trace core.Trace
	size  object.Size
	code  core.Hash
}

func (t *tally) add(trace core.Trace, size object.Size, code core.Hash) {
	trace = slices.Clone(trace)
	for i := range t.trace {
		trace[i] = core.HashOf(t.trace[i][:], trace[i][:])
	}
	t.trace, t.size, t.code = trace, t.size.Plus(size), core.HashOf(t.code[:], code[:])
}

// A targetTally sums the sources of a target, with what the guards say of them.
type targetTally struct {
	tally
	guards     []*guard.Baseline
	functions  [][]*guard.Function
	violations []guard.Violation
}

// addFunctions takes those of one source's object.
func (t *targetTally) addFunctions(s *source, functions []*guard.Function) {
	t.guards = append(t.guards, s.Guards)
	t.functions = append(t.functions, functions)
}

// checkFunctions also holds them to the guards.
func (t *targetTally) checkFunctions(s *source, functions []*guard.Function) {
	t.addFunctions(s, functions)
	t.violations = append(t.violations, s.Guards.Check(functions)...)
}

// blames reports whether a function is at fault in any violation.
func (t *targetTally) blames(function string) bool {
	return slices.ContainsFunc(t.violations, func(v guard.Violation) bool { return slices.Contains(v.Functions, function) })
}

func (t *targetTally) build() *core.Build {
	build := &core.Build{Trace: t.trace, Code: t.code, Metrics: metrics(t.size)}
	build.Metrics[stack] = float64(guard.Stack(t.guards, t.functions))
	if t.violations != nil {
		build.Broken = t.violations[0].Message
	}
	return build
}
