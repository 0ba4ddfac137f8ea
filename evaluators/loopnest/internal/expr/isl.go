package expr

import "fmt"

// ISL writes an index, or a condition on indices, as isl reads it.
func (e *Expr) ISL() string {
	switch e.Op {
	case "&&":
		return fmt.Sprintf("(%s and %s)", e.Args[0].ISL(), e.Args[1].ISL())
	case "||":
		return fmt.Sprintf("(%s or %s)", e.Args[0].ISL(), e.Args[1].ISL())
	case "!":
		return fmt.Sprintf("(not (%s))", e.Args[0].ISL())
	case "==":
		return e.Args[0].ISL() + " = " + e.Args[1].ISL()
	case "<", "<=", ">", ">=", "!=":
		return e.Args[0].ISL() + " " + e.Op + " " + e.Args[1].ISL()
	}
	return e.linearize(islAtom).String()
}

func islAtom(e *Expr) Linear {
	switch e.Op {
	case Min, Max:
		return Atom(fmt.Sprintf("%s(%s, %s)", e.Op, e.Args[0].ISL(), e.Args[1].ISL()))
	case FloorDiv:
		return Atom(fmt.Sprintf("floor((%s)/%s)", e.Args[0].ISL(), e.Args[1].ISL()))
	case "/":
		// C rounds towards zero.
		above := New(FloorDiv, New(Max, e.Args[0], Const(0)), e.Args[1])
		below := New(FloorDiv, New(Max, New(Negate, e.Args[0]), Const(0)), e.Args[1])
		return New("-", above, below).linearize(islAtom)
	case "%":
		return New("-", e.Args[0], New("*", e.Args[1], New("/", e.Args...))).linearize(islAtom)
	}
	return Atom(e.Name)
}
