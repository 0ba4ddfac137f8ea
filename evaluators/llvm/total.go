package llvm

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// A total is the sum of some sources, or of their functions of one name.
type total struct {
	name  string
	trace core.Trace
	size  object.Size
	code  core.Hash
}

func (t *total) add(trace core.Trace, size object.Size, code core.Hash) {
	trace = slices.Clone(trace)
	for i := range t.trace {
		trace[i] = core.HashOf(t.trace[i][:], trace[i][:])
	}
	t.trace = trace
	t.size = t.size.Plus(size)
	t.code = core.HashOf(t.code[:], code[:])
}

// A targetTotal sums the sources of a target, with what the guards say of them.
type targetTotal struct {
	total
	guards     []*guard.Baseline
	functions  [][]*guard.Function
	violations []guard.Violation
	// parts has one for each name, in order, and named has the same.
	parts []*total
	named map[string]*total
	// image is nil unless the target is a project's.
	image *image
	// others are the rest of the image's sources, if the stack is to be the whole image's.
	others []*source
}

func (t *target) newTotal() *targetTotal {
	whole := &targetTotal{image: t.program.Image, others: t.others, named: map[string]*total{}}
	for _, s := range t.cold {
		whole.add(nil, s.Baseline, s.ObjectHash)
		whole.addFunctions(s, s.Guards.Functions)
	}
	return whole
}

// addFunctions takes those of one source's object.
func (t *targetTotal) addFunctions(s *source, functions []*guard.Function) {
	if t.image != nil {
		t.size = t.image.share(s, t.size, functions)
	}
	t.guards = append(t.guards, s.Guards)
	t.functions = append(t.functions, s.Guards.Kept(functions))
}

// checkFunctions also holds them to the guards.
func (t *targetTotal) checkFunctions(s *source, functions []*guard.Function) {
	t.addFunctions(s, functions)
	t.violations = append(t.violations, s.Guards.Check(functions)...)
}

// addParts takes the size of each of a source's functions. Those of one name in several sources are one part.
func (t *targetTotal) addParts(a *appliedSource, sizes []object.Size) {
	for i, f := range a.module.Functions() {
		if !a.isPart(f) {
			continue
		}
		if t.named[f.Name] == nil {
			t.named[f.Name] = &total{name: f.Name}
			t.parts = append(t.parts, t.named[f.Name])
		}
		t.named[f.Name].add(a.parts[i], sizes[i], core.Hash{})
	}
}

// buildParts gives no metrics to those that are at fault in a violation.
func (t *targetTotal) buildParts() (parts []core.PartBuild) {
	isBlamed := map[string]bool{}
	for _, violation := range t.violations {
		for _, name := range violation.Functions {
			isBlamed[name] = true
		}
	}
	for _, part := range t.parts {
		built := core.PartBuild{Name: part.name, Trace: part.trace}
		if !isBlamed[part.name] {
			built.Metrics = t.sizeMetrics(part.size)
		}
		parts = append(parts, built)
	}
	return parts
}

func (t *targetTotal) build() *core.Build {
	build := &core.Build{Trace: t.trace, Parts: t.buildParts(), Code: t.code, Metrics: t.sizeMetrics(t.size)}
	for _, s := range t.others {
		t.guards = append(t.guards, s.Guards)
		t.functions = append(t.functions, s.Guards.Kept(s.Guards.Functions))
	}
	build.Metrics[stack] = float64(guard.Stack(t.guards, t.functions))
	if t.violations != nil {
		build.Broken = t.violations[0].Message
	}
	return build
}

func (t *targetTotal) sizeMetrics(size object.Size) core.Metrics {
	if t.image != nil {
		return cproject.ImageMetrics(size, size.Data+size.BSS)
	}
	return cproject.SizeMetrics(size)
}
