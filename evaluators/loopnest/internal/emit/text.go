// Package emit writes a nest as C: as it is, or as a plan arranges it.
package emit

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// Names that this package makes up end in an underscore, so that they meet none
// of the nest's own.

// A text is C that may hold the plain nest.
type text struct{ ctext.Writer }

// A sum is the terms of an index.
type sum []string

func (s sum) plus(factor int, name string) sum {
	switch {
	case factor == 0 || name == "0":
		return s
	case name == "":
		return append(s, fmt.Sprint(factor))
	case factor == 1:
		return append(s, name)
	}
	return append(s, fmt.Sprintf("%d * %s", factor, name))
}

func (s sum) String() string {
	if len(s) == 0 {
		return "0"
	}
	return strings.ReplaceAll(strings.Join(s, " + "), "+ -", "- ")
}

// affineText is the text of an index or a guard, given that of each counter.
func affineText(a nest.Affine, counters []string) (index sum) {
	for loop, c := range a.Coefficients {
		index = index.plus(c, counters[loop])
	}
	return index.plus(a.Constant, "")
}

func counters(n *nest.Nest) (names []string) {
	for _, loop := range n.Loops {
		names = append(names, loop.Name)
	}
	return names
}

// expression leaves out the outermost parentheses.
func expression(e *nest.Expr, ref func(*nest.Ref) string) string {
	operand := func(e *nest.Expr) string {
		if e.Operator != "" || strings.HasPrefix(e.Text, "-") {
			return "(" + expression(e, ref) + ")"
		}
		return expression(e, ref)
	}
	switch {
	case e.Ref != nil:
		return ref(e.Ref)
	case e.Operator == "":
		return e.Text
	case e.Left == nil:
		return e.Operator + operand(e.Right)
	}
	return operand(e.Left) + " " + e.Operator + " " + operand(e.Right)
}
