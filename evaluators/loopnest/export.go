package loopnest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/internal/makefile"
)

func describe(p core.Point) string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		values = append(values, name+"="+p.Params[name].String())
	}
	return strings.Join(values, " ")
}

// Export gives a C file that needs no other, its header, and a Makefile.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	n, point := e.model.Nest, choices[0].Point
	var arrays []string
	for _, a := range n.Params {
		if a.Dims != nil {
			arrays = append(arrays, a.Name+strings.ReplaceAll(fmt.Sprint(a.Dims), " ", "]["))
		}
	}
	how := "This is the plain nest, which nothing beat."
	if point != nil {
		how = "Tuned with " + describe(*point) + "."
	}
	about := fmt.Sprintf("/* Written by attune.\n   The arrays are %s, row by row. They may have any alignment, and must not overlap.\n", strings.Join(arrays, ", "))
	guard := strings.ToUpper(n.Name) + "_H"
	compiler := makefile.Quote(append([]string{e.CC}, e.CFlags...)...)
	rules := fmt.Appendf(nil, "# Written by attune.\n%s.o: %[1]s.c\n\t%s -c %[1]s.c\n", n.Name, compiler)
	return &core.Export{Command: []string{"make", "-C"}, Files: map[string][]byte{
		n.Name + ".c": fmt.Appendf(nil, "%s   %s */\n%s", about, how, e.source(point)),
		n.Name + ".h": fmt.Appendf(nil, "%s*/\n#ifndef %s\n#define %[2]s\n\n#ifdef __cplusplus\nextern \"C\"\n#endif\n%s;\n\n#endif\n", about, guard, emit.Signature(n, n.Name, "")),
		makefile.Name: makefile.Finish(rules, []string{n.Name + ".o"}),
	}}, nil
}

// Rebuild checks the very file that is exported. Its time is the race's to tell.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	export, err := e.Export(ctx, choices)
	if err != nil {
		return nil, err
	}
	program, err := e.link(ctx, string(export.Files[e.model.Name+".c"]), true)
	if err == nil {
		_, err = e.run(ctx, core.CauseOutput, "", program, "check", e.scratch("reference"))
	}
	return []core.Metrics{{}}, err
}

func (e *evaluator) explain(bound float64) string {
	var text strings.Builder
	m := e.model
	fmt.Fprintf(&text, "Machine: %d registers of %d bytes, L1 %d KiB, L2 %d KiB, a TLB of %d pages.\n", m.Registers, m.VectorBytes, m.L1>>10, m.L2>>10, m.TLB)
	switch {
	case m.Dependences == nil:
		text.WriteString("Dependences: none.\n")
	case m.Reorders():
		fmt.Fprintf(&text, "Dependences: %v, only among the terms of a sum, which may be regrouped.\n", m.Dependences)
	default:
		fmt.Fprintf(&text, "Dependences: %v.\n", m.Dependences)
	}
	fmt.Fprintf(&text, "A result may differ from the plain nest's by %.2g of the largest.\n", e.tolerance())
	fmt.Fprintf(&text, "Its arithmetic alone takes %.3g seconds; a search stops within %g%% of that.\n", bound, 100*e.Margin)
	text.WriteString("\nA variant's name has its loops from the outside in, the one that is vectorised, and its copies.\n")
	for _, v := range m.Variants {
		fmt.Fprintf(&text, "\n%s\n", v.Name)
		for _, start := range e.space.Starts {
			if start = start.Clone(); m.Plan(start).Variant == v {
				delete(start.Params, "variant")
				fmt.Fprintf(&text, "  starts from %s\n", describe(start))
			}
		}
		for _, rule := range m.Rules(v) {
			fmt.Fprintf(&text, "  %s: %s\n", rule.Why, rule.Text)
		}
	}
	if m.Rejected != nil {
		fmt.Fprintf(&text, "\nRejected orders\n  %s\n", strings.Join(m.Rejected, "\n  "))
	}
	return text.String()
}
