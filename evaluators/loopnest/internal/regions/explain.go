package regions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
)

func (e *evaluator) explain() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Machine: %d registers of %d bytes.\n", e.Machine.Registers, e.Machine.VectorBytes)
	for _, t := range e.targets {
		e.explainTarget(&text, t)
	}
	if e.refusals != nil {
		fmt.Fprintf(&text, "\nRegions that are left as they are\n  %s\n", strings.Join(e.refusals, "\n  "))
	}
	return text.String()
}

func (e *evaluator) explainTarget(text *strings.Builder, t *target) {
	fmt.Fprintf(text, "\nThe region of %s at %s:%d\n", t.name, e.File, t.Line)
	if sizes := t.describeSizes(t.model.Sizes, nil); sizes != "" {
		fmt.Fprintf(text, "  is tuned for %s\n", sizes)
	}
	for _, size := range t.Sizes {
		if size.IsPinned {
			fmt.Fprintf(text, "  is affine only for one value of %s, so the original runs for any other\n", size.Name)
		}
	}
	for _, s := range t.model.Statements {
		fmt.Fprintf(text, "  %s, line %d: %.100s\n", s.Name, s.Line, s.Text)
	}
	text.WriteString("\nEach variant lists a statement's loops from the outside in.\n")
	for _, v := range t.variants {
		explainVariant(text, v)
	}
	contracts := func(_ *schedule.Loop, c *schedule.Contraction) bool { return c != nil }
	if slices.ContainsFunc(t.variants, func(v *schedule.Variant) bool { return v.Uses(contracts) }) {
		fmt.Fprintf(text, "\nA register tile must fit the registers: %s\n", e.registerRule())
	}
	if t.dropped != nil {
		fmt.Fprintf(text, "\nDropped variants\n  %s\n", strings.Join(t.dropped, "\n  "))
	}
}

func explainVariant(text *strings.Builder, v *schedule.Variant) {
	fmt.Fprintf(text, "\n%s\n", v.Name)
	for _, expansion := range v.Expansions {
		fmt.Fprintf(text, "  %s\n", expansion)
	}
	for _, s := range v.Statements {
		fmt.Fprintf(text, "  %s: %s\n", s.Name, v.Describe(s))
		for _, obstacle := range v.Obstacles[s] {
			fmt.Fprintf(text, "      %s\n", obstacle)
		}
	}
	if v.Reorders {
		text.WriteString("  It reorders a floating-point sum.\n")
	}
}
