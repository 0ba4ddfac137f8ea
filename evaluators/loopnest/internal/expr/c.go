package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Macros has the C macro that stands for each operation on indices that C lacks.
var Macros = map[string]struct{ Name, Body string }{
	Min:      {"ATTUNE_MIN", "((a) < (b) ? (a) : (b))"},
	Max:      {"ATTUNE_MAX", "((a) > (b) ? (a) : (b))"},
	FloorDiv: {"ATTUNE_FLOOR_DIV", "(((a) < 0 ? (a) - (b) + 1 : (a)) / (b))"},
}

// Code is C, with the precedence of its outermost operator.
type Code struct {
	Text       string
	precedence int
}

// The precedences are fewer than C's, so that operands get the parentheses that compilers ask for.
const (
	ofSelect = iota
	ofLogic
	ofBits
	ofComparison
	ofSum
	ofProduct
	ofUnary
	ofPrimary
)

// Primary returns code that never needs parentheses.
func Primary(text string) Code { return Code{text, ofPrimary} }

// Unary returns code that is a cast, or begins with a unary operator.
func Unary(text string) Code { return Code{text, ofUnary} }

// Operand returns the text for use after a cast.
func (c Code) Operand() string { return c.within(ofUnary) }

// Conjunct returns the text for use beside &&.
func (c Code) Conjunct() string { return c.within(ofLogic) }

func (c Code) within(precedence int) string {
	if c.precedence < precedence {
		return "(" + c.Text + ")"
	}
	return c.Text
}

// Binary joins two operands.
func Binary(op string, a, b Code) Code {
	precedence, left, right := ofBits, ofUnary, ofUnary
	switch op {
	case "*", "/", "%":
		precedence, left = ofProduct, ofProduct
	case "+", "-":
		precedence, left, right = ofSum, ofSum, ofProduct
	case "<", "<=", ">", ">=", "==", "!=":
		precedence, left, right = ofComparison, ofSum, ofSum
	case "&&":
		precedence, left, right = ofLogic, ofLogic, ofLogic
	case "||":
		precedence, left, right = ofSelect, ofComparison, ofComparison
	}
	return Code{a.within(left) + " " + op + " " + b.within(right), precedence}
}

// Format writes an expression. The function may write any node in its own way, and must do
// so for indices and loads.
func (e *Expr) Format(special func(*Expr) (Code, bool)) Code {
	if code, ok := special(e); ok {
		return code
	}
	var args []Code
	for _, arg := range e.Args {
		args = append(args, arg.Format(special))
	}
	return e.combine(args)
}

func (e *Expr) combine(args []Code) Code {
	switch e.Op {
	case Literal:
		return Primary(e.Name)
	case Call:
		return call(e.Name, args)
	case Min, Max, FloorDiv:
		return call(Macros[e.Op].Name, args)
	case Cast:
		return Unary(fmt.Sprintf("(%s)%s", e.Type.Name, args[0].Operand()))
	case Negate:
		return Unary("-" + args[0].within(ofPrimary))
	case "!", "~":
		return Unary(e.Op + args[0].within(ofPrimary))
	case Select:
		text := fmt.Sprintf("%s ? %s : %s", args[0].within(ofLogic), args[1].within(ofLogic), args[2].within(ofLogic))
		return Code{text, ofSelect}
	}
	return Binary(e.Op, args[0], args[1])
}

func call(function string, args []Code) Code {
	var texts []string
	for _, arg := range args {
		texts = append(texts, arg.Text)
	}
	return Primary(function + "(" + strings.Join(texts, ", ") + ")")
}

// Linear returns an index as a linear form whose atoms are C.
func (e *Expr) Linear() Linear {
	return e.linearize(func(atom *Expr) Linear {
		if atom.Op == Symbol {
			return Atom(atom.Name)
		}
		code := atom.operation()
		if atom.Op == "*" {
			return Atom(code.Text)
		}
		return Atom(code.within(ofPrimary))
	})
}

func (e *Expr) operation() Code {
	var args []Code
	for _, arg := range e.Args {
		args = append(args, arg.C())
	}
	return e.combine(args)
}

// C writes an index, with its like terms gathered.
func (e *Expr) C() Code {
	switch e.Op {
	case Symbol:
		return Primary(e.Name)
	case Number, Negate, "+", "-", "*":
		return e.Linear().code()
	case "<", "<=", ">", ">=":
		return e.inequality(false)
	case "!":
		if slices.Contains([]string{"<", "<=", ">", ">="}, e.Args[0].Op) {
			return e.Args[0].inequality(true)
		}
	}
	return e.operation()
}

var parenthesised = regexp.MustCompile(`\([^()]*\)`)

func (l Linear) code() Code {
	text := l.String()
	outside := text
	for strings.Contains(outside, "(") {
		outside = parenthesised.ReplaceAllString(outside, "")
	}
	switch {
	case strings.ContainsAny(outside, "+-"):
		return Code{text, ofSum}
	case strings.Contains(outside, "*"):
		return Code{text, ofProduct}
	}
	return Primary(text)
}

// inequality writes one, or its opposite, with no atom subtracted and the smallest constant.
func (e *Expr) inequality(isNegated bool) Code {
	// It holds if the slack is not negative.
	slack := New("-", e.Args[1], e.Args[0]).Linear()
	if e.Op[0] == '>' {
		slack = Linear{}.Plus(-1, slack)
	}
	slack.Constant -= int64(len("<=") - len(e.Op))
	if isNegated {
		slack = Linear{Constant: -1}.Plus(-1, slack)
	}
	var smaller, larger Linear
	for atom, factor := range slack.Factors {
		larger = larger.Plus(max(0, factor), Atom(atom))
		smaller = smaller.Plus(max(0, -factor), Atom(atom))
	}
	switch {
	case smaller.IsConstant():
		return Binary(">=", larger.code(), Linear{Constant: -slack.Constant}.code())
	case slack.Constant == -1:
		return Binary("<", smaller.code(), larger.code())
	}
	smaller.Constant, larger.Constant = max(0, -slack.Constant), max(0, slack.Constant)
	return Binary("<=", smaller.code(), larger.code())
}
