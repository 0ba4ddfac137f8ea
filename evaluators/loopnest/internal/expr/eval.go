package expr

// Values gives symbols their values.
type Values map[string]int64

// Eval computes an index. A condition is 1 or 0, and so is anything divided by 0.
func (e *Expr) Eval(values Values) int64 {
	switch e.Op {
	case Number:
		return e.Int
	case Symbol:
		return values[e.Name]
	case Negate:
		return -e.Args[0].Eval(values)
	case "!":
		return truth(e.Args[0].Eval(values) == 0)
	case Select:
		if e.Args[0].Eval(values) != 0 {
			return e.Args[1].Eval(values)
		}
		return e.Args[2].Eval(values)
	}
	return apply(e.Op, e.Args[0].Eval(values), e.Args[1].Eval(values))
}

func apply(op string, a, b int64) int64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case "/", "%", FloorDiv:
		return divide(op, a, b)
	case "&&":
		return truth(a != 0 && b != 0)
	case "||":
		return truth(a != 0 || b != 0)
	case "<":
		return truth(a < b)
	case "<=":
		return truth(a <= b)
	case ">":
		return truth(a > b)
	case ">=":
		return truth(a >= b)
	case "==":
		return truth(a == b)
	case "!=":
		return truth(a != b)
	}
	panic("no index has the operator " + op)
}

func divide(op string, a, b int64) int64 {
	switch {
	case b == 0:
		return 0
	case op == "%":
		return a % b
	case op == FloorDiv && a%b < 0:
		return a/b - 1
	}
	return a / b
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
