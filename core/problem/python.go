package problem

// This file reads the Python in T1 files. It is nearly the language of expr, which does the work.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/attune/attune/core/space"
)

const (
	maxT1Values = 100_000
	// maxDivisorLength keeps nested remainders from tripling the text without end. A constraint is refused long before.
	maxDivisorLength = 10_000
	// floorMarker lets expr read a // b, as a / floorMarker / b, which binds in the same way.
	floorMarker = "__floor"
)

var (
	pythonWords   = regexp.MustCompile(`"[^"]*"|'[^']*'|\bTrue\b|\bFalse\b|//`)
	replacements  = map[string]string{"True": "'true'", "False": "'false'", "//": " / " + floorMarker + " / "}
	comprehension = regexp.MustCompile(`(?s)^\[(.+?)\s+for\s+(\w+)\s+in\s+(.+?)(?:\s+if\s+(.+))?\]$`)
	tuple         = regexp.MustCompile(`\bin\s*\(([^()]*,[^()]*)\)`)
	errTooMany    = fmt.Errorf("they are more than the limit of %d", maxT1Values)
)

// fromPython translates an expression. Truth values become the names that parameters have for them.
// hasNegatives says that some name in it may stand for a number below 0.
func fromPython(text string, hasNegatives bool) (string, error) {
	if strings.Contains(pythonWords.ReplaceAllString(text, ""), "^") {
		return "", errors.New("it has Python's exclusive or, ^, which attune lacks; write it with comparisons")
	}
	text = tuple.ReplaceAllString(text, "in [$1]")
	text = pythonWords.ReplaceAllStringFunc(text, func(word string) string { return cmp.Or(replacements[word], word) })
	// The remainders of the two languages differ only below 0.
	needsSigns := strings.Contains(text, "%") && (hasNegatives || strings.Contains(text, "-"))
	if !strings.Contains(text, floorMarker) && !needsSigns {
		return text, nil
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return "", err
	}
	ast.Walk(&tree.Node, floorDivisions{})
	if needsSigns {
		ast.Walk(&tree.Node, signedRemainders{})
	}
	return tree.Node.String(), nil
}

// signedRemainders turns a % b into (a % b + b) % b, which has the sign of b.
type signedRemainders struct{}

func (signedRemainders) Visit(node *ast.Node) {
	remainder, ok := (*node).(*ast.BinaryNode)
	if !ok || remainder.Operator != "%" || len(remainder.Right.String()) > maxDivisorLength {
		return
	}
	sum := &ast.BinaryNode{Operator: "+", Left: remainder, Right: remainder.Right}
	ast.Patch(node, &ast.BinaryNode{Operator: "%", Left: sum, Right: remainder.Right})
}

// floorDivisions turns a / floorMarker / b into floor(a / b).
type floorDivisions struct{}

func (floorDivisions) Visit(node *ast.Node) {
	outer, ok := (*node).(*ast.BinaryNode)
	if !ok {
		return
	}
	inner, ok := outer.Left.(*ast.BinaryNode)
	if !ok {
		return
	}
	if name, ok := inner.Right.(*ast.IdentifierNode); ok && name.Value == floorMarker {
		quotient := &ast.BinaryNode{Operator: "/", Left: inner.Left, Right: outer.Right}
		ast.Patch(node, &ast.BuiltinNode{Name: "floor", Arguments: []ast.Node{quotient}})
	}
}

// pythonValues evaluates a sum of lists, ranges and comprehensions. A value that comes twice is kept once.
func pythonValues(text string) ([]space.Value, error) {
	var values []space.Value
	seen := map[space.Value]bool{}
	for _, term := range splitSum(text) {
		list, err := evaluateList(strings.TrimSpace(term))
		if err != nil {
			firstLine, _, _ := strings.Cut(err.Error(), "\n")
			return nil, errors.New(firstLine)
		}
		for _, element := range list {
			value, err := valueOf(element)
			if err != nil {
				return nil, err
			}
			if !seen[value] {
				seen[value] = true
				values = append(values, value)
			}
		}
		if len(values) > maxT1Values {
			return nil, errTooMany
		}
	}
	return values, nil
}

// splitSum divides text at each plus that is in no brackets.
func splitSum(text string) []string {
	var terms []string
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		case c == '+' && depth == 0:
			terms = append(terms, text[start:i])
			start = i + 1
		}
	}
	return append(terms, text[start:])
}

func evaluateList(text string) ([]any, error) {
	if match := comprehension.FindStringSubmatch(text); match != nil {
		element, name, source, condition := match[1], match[2], match[3], cmp.Or(match[4], "true")
		const format = "map(filter(%[3]s, {let %[2]s = #; %[4]s}), {let %[2]s = #; %[1]s})"
		text = fmt.Sprintf(format, element, name, source, condition)
	}
	text, err := fromPython(text, false)
	if err != nil {
		return nil, err
	}
	functions := map[string]any{"range": pythonRange, "list": slices.Clone[[]any]}
	options := []expr.Option{expr.Env(functions), expr.DisableAllBuiltins(), expr.MaxNodes(2 * maxT1Values)}
	for _, name := range []string{"map", "filter", "floor", "int", "abs", "min", "max"} {
		options = append(options, expr.EnableBuiltin(name))
	}
	program, err := expr.Compile(text, options...)
	if err != nil {
		return nil, err
	}
	result, err := expr.Run(program, functions)
	if err != nil {
		return nil, err
	}
	list, ok := result.([]any)
	if !ok {
		return nil, errors.New("they are no list")
	}
	return list, nil
}

func pythonRange(arguments ...int) ([]any, error) {
	start, stop, step := 0, 0, 1
	switch len(arguments) {
	case 1:
		stop = arguments[0]
	case 2:
		start, stop = arguments[0], arguments[1]
	case 3:
		start, stop, step = arguments[0], arguments[1], arguments[2]
	default:
		return nil, errors.New("range takes one to three numbers")
	}
	var list []any
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		if len(list) == maxT1Values {
			return nil, errTooMany
		}
		list = append(list, i)
	}
	return list, nil
}

func valueOf(element any) (space.Value, error) {
	switch x := element.(type) {
	case int:
		return space.Value{Int: int64(x)}, nil
	case float64:
		return space.NumberValue(x), nil
	case bool:
		return space.Value{Name: fmt.Sprint(x)}, nil
	case string:
		if x == "" {
			return space.NoText, nil
		}
		return space.Value{Name: x}, nil
	}
	return space.Value{}, fmt.Errorf("%v is neither a number nor a name", element)
}
