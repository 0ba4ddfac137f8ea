package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// Describe says in a line what the variant does with a statement.
func (v *Variant) Describe(s *scop.Statement) string {
	var ways []string
	v.Walk(func(leaf *Node, loops []*Loop) {
		if leaf.Statement != s {
			return
		}
		var steps []string
		for _, loop := range loops {
			if step := v.describeLoop(s, loop); step != "" {
				steps = append(steps, step)
			}
		}
		if c := leaf.Contraction; c != nil {
			steps = append(steps, describeContraction(s, c))
		}
		if steps == nil {
			steps = []string{"once"}
		}
		ways = append(ways, strings.Join(steps, ", ")+v.describeFusion(s, loops))
	})
	return strings.Join(ways, "; in the other tiles: ")
}

func (v *Variant) describeLoop(s *scop.Statement, loop *Loop) string {
	text := v.Source(s, loop.Row[s])
	switch {
	case loop.IsSplit:
		return "split where " + v.Source(s, loop.Row[s].Args[0].Args[0]) + " is 0"
	case loop.Row[s].Linear().IsConstant():
		return ""
	case loop.Wavefront != nil:
		text = "wavefronts of tiles of " + text
	case loop.Tile != "":
		text = "tiles of " + text
	}
	var marks []string
	for _, mark := range []struct {
		holds bool
		text  string
	}{
		{loop.IsParallel, "parallel"},
		{loop.IsJammed, "unrolled and jammed"},
		{loop.Inner != nil && loop.Inner.IsVector, "vectorised"},
	} {
		if mark.holds {
			marks = append(marks, mark.text)
		}
	}
	if marks == nil {
		return text
	}
	return text + " (" + strings.Join(marks, ", ") + ")"
}

func describeContraction(s *scop.Statement, c *Contraction) string {
	var sums []string
	for _, depth := range c.Sums {
		sums = append(sums, s.Loops[depth].Name)
	}
	text := fmt.Sprintf("register tiles of %s by %s over %s, on copied panels",
		s.Loops[c.I].Name, s.Loops[c.J].Name, strings.Join(sums, " and "))
	if c.IsParallel {
		text += " (parallel)"
	}
	return text
}

// describeFusion names the statements that are in the same innermost loop.
func (v *Variant) describeFusion(s *scop.Statement, loops []*Loop) string {
	var others []string
	v.Walk(func(leaf *Node, theirs []*Loop) {
		if leaf.Statement != s && len(loops) > 0 && loops[len(loops)-1].Inner != nil && slices.Equal(loops, theirs) {
			others = append(others, leaf.Statement.Name)
		}
	})
	if others == nil {
		return ""
	}
	return ", fused with " + strings.Join(others, " and ")
}

// Uses reports whether a variant has a loop, or a contraction, that passes a test.
func (v *Variant) Uses(test func(loop *Loop, c *Contraction) bool) (found bool) {
	v.Walk(func(leaf *Node, loops []*Loop) {
		found = found || leaf.Contraction != nil && test(&Loop{}, leaf.Contraction)
		found = found || slices.ContainsFunc(loops, func(loop *Loop) bool { return test(loop, nil) })
	})
	return found
}
