package gemm

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/interpose"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
	"github.com/attune/attune/internal/makefile"
)

//go:embed library.c.txt
var library string

// kernelOf takes the model's point if there is no other.
func (e *evaluator) kernelOf(t *target, p *core.Point) kernel.Kernel {
	k := kernel.Kernel{IsFaster: p != nil || e.BLAS == ""}
	how := "tuned"
	if p == nil {
		how = "as the model has it"
		p = &t.def.Starts[0]
	}
	k.Plan = t.plan(*p)
	k.About = fmt.Sprintf("%s, %s:\n   %s", t.name, how, toolchain.DescribePoint(*p))
	if t.shape != nil {
		k.Shape = &t.shape.Shape
	}
	return k
}

// kernels returns those of the export. Every set has a general path.
func (e *evaluator) kernels(choices []core.Choice) (kernels []kernel.Kernel) {
	points := map[*target]*core.Point{}
	for _, choice := range choices {
		points[e.target(choice.Target)] = choice.Point
	}
	for _, set := range kernel.Sets {
		var shapes, twins []kernel.Kernel
		general := e.kernelOf(e.newTarget(nil, set), nil)
		for _, t := range e.targets {
			switch {
			case t.set != set:
			case t.shape == nil:
				general = e.kernelOf(t, points[t])
			default:
				shapes = append(shapes, e.kernelOf(t, points[t]))
				if twin := e.twinOf(t); twin != nil {
					twins = append(twins, e.kernelOf(twin, nil))
				}
			}
		}
		// The first kernel that matches a call gets it.
		slices.SortStableFunc(shapes, func(a, b kernel.Kernel) int { return cmp.Compare(freeFactors(a.Shape), freeFactors(b.Shape)) })
		kernels = slices.Concat(kernels, shapes, twins, []kernel.Kernel{general})
	}
	return kernels
}

func freeFactors(s *kernel.Shape) int {
	return len(slices.DeleteFunc([]*float64{s.Alpha, s.Beta}, func(factor *float64) bool { return factor != nil }))
}

// twinOf returns a target for the column-major calls of a shape that names no layout. It
// returns nil if those are the same calls, or are so large that the general path does as well.
func (e *evaluator) twinOf(t *target) *target {
	const large = 128
	s := t.shape
	if s.hasLayout || s.HasExtras() || s.M == s.N && s.TransA == s.TransB || min(s.M, s.N, s.K) >= large {
		return nil
	}
	twin := s.columnMajor()
	return e.newTarget(&twin, t.set)
}

// Export gives a C file that needs no other, its header, the file that makes it a BLAS, and a Makefile.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	file := e.file(e.kernels(choices))
	names := strings.NewReplacer("@NAME@", e.Name, "@LETTER@", file.Letter(), "@UPPER@", strings.ToUpper(file.Letter()),
		"@LOOKUP@", interpose.Lookup, "@SYMBOLS@\n", interpose.Symbols(e.Real))
	const layout = `# Written by attune.
.PHONY: all
all: lib%[1]s.so

%[1]s.o: %[1]s.c
	%[2]s -fPIC -c %[1]s.c

lib%[1]s.so: %[1]s.o %[1]s_blas.c %[1]s.h
	%[2]s -fPIC -shared -Wl,-Bsymbolic-functions %[1]s_blas.c %[1]s.o -ldl -o $@
`
	rules := fmt.Appendf(nil, layout, e.Name, makefile.Quote(append([]string{e.CC}, e.CFlags...)...))
	return &core.Export{Command: []string{"make", "-C"}, Files: map[string][]byte{
		e.Name + ".c":      []byte(file.Source()),
		e.Name + ".h":      []byte(file.Header()),
		e.Name + "_blas.c": []byte(names.Replace(library)),
		makefile.Name:      makefile.Finish(rules, []string{e.Name + ".o", "lib" + e.Name + ".so"}),
	}}, nil
}

// Rebuild checks a finalist at its whole size. Several winners are checked in the very file that is exported.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	var kernels []kernel.Kernel
	if len(choices) == 1 {
		kernels = append(kernels, e.kernelOf(e.target(choices[0].Target), choices[0].Point))
		// The text is then that of the trial, unless that had fewer steps, and need not be compiled again.
		kernels[0].About, kernels[0].IsFaster = "", true
	} else {
		kernels = e.kernels(choices)
	}
	program, err := e.link(ctx, e.file(kernels).Source(), false)
	if err != nil {
		return nil, err
	}
	var metrics []core.Metrics
	for _, choice := range choices {
		if err := e.check(ctx, program, e.target(choice.Target).checkedShapes()); err != nil {
			return nil, err
		}
		metrics = append(metrics, core.Metrics{})
	}
	return metrics, nil
}
