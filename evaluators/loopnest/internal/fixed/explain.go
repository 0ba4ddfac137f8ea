package fixed

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
)

func (e *evaluator) explain(bound float64) string {
	var text strings.Builder
	m := e.model
	fmt.Fprintf(&text, "Machine: %d registers of %d bytes, L1 %d KiB, L2 %d KiB, a TLB of %d pages.\n",
		m.Registers, m.VectorBytes, m.L1>>10, m.L2>>10, m.TLB)
	switch {
	case m.Dependences == nil:
		text.WriteString("Dependences: none.\n")
	case m.Reorders():
		fmt.Fprintf(&text, "Dependences: %v, only among the terms of a sum, which may be regrouped.\n", m.Dependences)
	default:
		fmt.Fprintf(&text, "Dependences: %v.\n", m.Dependences)
	}
	fmt.Fprintf(&text, "A result may differ from the plain nest's by %.2g of the largest.\n", e.tolerance())
	fmt.Fprintf(&text, "Its arithmetic alone takes %.3g seconds; a search stops within %g%% of that.\n",
		bound, 100*e.Margin)
	text.WriteString("\nA variant's name has its loops from the outside in, the one that is vectorised, and its copies.\n")
	for _, v := range m.Variants {
		fmt.Fprintf(&text, "\n%s\n", v.Name)
		for _, start := range e.space.Starts {
			start = start.Clone()
			if m.Plan(start).Variant == v {
				delete(start.Params, "variant")
				fmt.Fprintf(&text, "  starts from %s\n", toolchain.DescribePoint(start))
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
