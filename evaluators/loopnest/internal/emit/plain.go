package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// Signature declares the nest's function under a name. Arrays are pointers to
// their first elements.
func Signature(n *nest.Nest, name, qualifier string) string {
	var params []string
	for _, a := range n.Params {
		switch {
		case a.Dims == nil:
			params = append(params, n.Real+" "+a.Name)
		case a == n.Write.Array:
			params = append(params, n.Real+" *"+qualifier+a.Name)
		default:
			params = append(params, "const "+n.Real+" *"+qualifier+a.Name)
		}
	}
	return fmt.Sprintf("void %s(%s)", name, strings.Join(params, ", "))
}

// Plain writes the nest as a function, with its loops in an order and the first
// of them cut to so many iterations.
func Plain(n *nest.Nest, name string, order []int, first int) string {
	var t text
	t.Line("%s {", Signature(n, name, "restrict "))
	t.plain(n, order, first)
	t.Line("}")
	return t.String()
}

func (t *text) plain(n *nest.Nest, order []int, first int) {
	guards := slices.Clone(n.Guards)
	for depth, loop := range order {
		from, to := "0", fmt.Sprint(n.Loops[loop].Count)
		if depth == 0 {
			to = fmt.Sprint(first)
		}
		// In the order as written, each guard is a bound again.
		if slices.IsSorted(order) {
			for ; len(guards) > 0 && guards[0].Loop == loop; guards = guards[1:] {
				if bound := solve(guards[0].Affine, loop, counters(n)); guards[0].Coefficients[loop] > 0 {
					from = bound
				} else {
					to = bound
				}
			}
		}
		t.Line("for (long %s = %s; %[1]s < %[3]s; %[1]s++) {", n.Loops[loop].Name, from, to)
	}
	t.assignment(n, guards, counters(n))
	for range order {
		t.Line("}")
	}
}

// assignment writes the nest's statement, to run where the guards hold.
func (t *text) assignment(n *nest.Nest, guards []nest.Guard, at []string) {
	var tests []string
	for _, g := range guards {
		tests = append(tests, affineText(g.Affine, at).String()+" >= 0")
	}
	condition := ""
	if tests != nil {
		condition = "if (" + strings.Join(tests, " && ") + ") "
	}
	element := func(r *nest.Ref) string { return fmt.Sprintf("%s[%s]", r.Array.Name, affineText(r.Affine, at)) }
	t.Line("%s%s %s %s;", condition, element(n.Write), n.Operator, expression(n.Value, element))
}

// Written returns the order in which the nest has its loops.
func Written(n *nest.Nest) []int {
	order := slices.Repeat([]int{0}, len(n.Loops))
	for loop := range order {
		order[loop] = loop
	}
	return order
}
