package csource

// This file has small helpers for the trees of modernc.org/cc.

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"time"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
)

// A unit is a parsed translation unit. It is not type-checked: the user's compiler has done that, and the
// parser's own check fails on much that is valid.
type unit struct {
	ast          *cc.AST
	lines        []line
	declarations map[*cc.Declarator]*declaration
}

const predefined = "int __predefined_declarator; typedef void *__builtin_va_list; typedef short __bf16;\n" +
	"#define __extension__\n"

var errorPlace = regexp.MustCompile(`^unit:(\d+):\d+: `)

// These allow many times what the parser needs for sound C.
const parseTime, parseTimePerByte = 3 * time.Second, 20 * time.Microsecond

func parse(lines []line) (*unit, error) {
	abi, err := cc.NewABI(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	text := forParser(lines)
	if at := Unmatched(text); at >= 0 {
		l := lines[strings.Count(text[:at], "\n")]
		return nil, fmt.Errorf("%s:%d: this C cannot be read: a %c has no partner", l.file, l.number, text[at])
	}
	sources := []cc.Source{{Name: "predefined", Value: predefined}, {Name: "unit", Value: text}}
	u := &unit{lines: lines}
	parsed := make(chan error, 1)
	go func() {
		var err error
		u.ast, err = cc.Parse(&cc.Config{ABI: abi}, sources)
		parsed <- err
	}()
	// After some errors of syntax the parser never ends, and it cannot be stopped. The evaluator's process ends it.
	select {
	case err = <-parsed:
	case <-time.After(parseTime + time.Duration(len(text))*parseTimePerByte):
		return nil, errors.New("the file cannot be read as C; compile it to find the error of syntax")
	}
	if err != nil {
		return nil, syntaxError(err, lines)
	}
	u.findDeclarations()
	return u, nil
}

// Unmatched returns the offset of a bracket without a partner, or -1. On some such texts, modernc.org/cc v4.36 never ends.
func Unmatched(text string) int {
	code := withoutComments(text)
	var open []int
	for at := range len(code) {
		kind := strings.IndexByte(")]}", code[at])
		switch {
		case strings.IndexByte("([{", code[at]) >= 0:
			open = append(open, at)
		case kind < 0:
		case len(open) == 0 || code[open[len(open)-1]] != "([{"[kind]:
			return at
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return open[len(open)-1]
	}
	return -1
}

func syntaxError(err error, lines []line) error {
	message := csyntax.FirstMessage(err)
	at := len(lines)
	_, _ = fmt.Sscanf(message, "unit:%d:", &at) // Without a place, the error is at the end.
	message = errorPlace.ReplaceAllString(message, "")
	l := lines[max(1, min(at, len(lines)))-1]
	return fmt.Errorf("%s:%d: this C cannot be read: %s", l.file, l.number, message)
}

// lineOf returns the line on which a node begins.
func (u *unit) lineOf(node cc.Node) line {
	return u.lines[max(1, min(node.Position().Line, len(u.lines)))-1]
}

// walk visits a node and, while the function returns true, the nodes below it.
func walk(node cc.Node, visit func(cc.Node) bool) {
	value := reflect.ValueOf(node)
	if value.Kind() != reflect.Pointer || value.IsNil() || !visit(node) {
		return
	}
	for field, child := range value.Elem().Fields() {
		if !field.IsExported() {
			continue
		}
		if below, ok := child.Interface().(cc.Node); ok {
			walk(below, visit)
		}
	}
}

// each visits the nodes of one type below a root.
func each[T cc.Node](root cc.Node, visit func(T)) {
	walk(root, func(node cc.Node) bool {
		if found, ok := node.(T); ok {
			visit(found)
		}
		return true
	})
}

// identifier returns nil for any other expression.
func identifier(node cc.ExpressionNode) *cc.PrimaryExpression {
	if n, ok := csyntax.Unparen(node).(*cc.PrimaryExpression); ok && n.Case == cc.PrimaryExpressionIdent {
		return n
	}
	return nil
}

// unary takes apart + - ! ~ * and & before one value. For any other expression the operator is "".
func unary(node cc.ExpressionNode) (operator string, operand cc.ExpressionNode) {
	if n, ok := csyntax.Unparen(node).(*cc.UnaryExpression); ok && n.CastExpression != nil {
		return n.Token.SrcStr(), n.CastExpression
	}
	return "", nil
}

// assignment does the same for = and its compounds. For ++ and -- the value is nil.
func assignment(node cc.ExpressionNode) (operator string, target, value cc.ExpressionNode) {
	switch n := csyntax.Unparen(node).(type) {
	case *cc.AssignmentExpression:
		return n.Token.SrcStr(), n.UnaryExpression, n.AssignmentExpression
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionInc || n.Case == cc.PostfixExpressionDec {
			return n.Token.SrcStr(), n.PostfixExpression, nil
		}
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionInc || n.Case == cc.UnaryExpressionDec {
			return n.Token.SrcStr(), n.UnaryExpression, nil
		}
	}
	return "", nil, nil
}

// call does the same for a call of a function by its name. For any other expression the function is nil.
func call(node cc.ExpressionNode) (function *cc.PrimaryExpression, args []cc.ExpressionNode) {
	n, ok := csyntax.Unparen(node).(*cc.PostfixExpression)
	if !ok || n.Case != cc.PostfixExpressionCall {
		return nil, nil
	}
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	return identifier(n.PostfixExpression), args
}

func items(block *cc.CompoundStatement) (all []*cc.BlockItem) {
	for list := block.BlockItemList; list != nil; list = list.BlockItemList {
		// The parser declares __func__ in each function.
		if d := list.BlockItem.Declaration; d == nil || !strings.Contains(cc.NodeSource(d), "__func__") {
			all = append(all, list.BlockItem)
		}
	}
	return all
}

// within reports whether a node is one of some roots, or below one.
func within[T cc.Node](node cc.Node, roots ...T) (found bool) {
	for _, root := range roots {
		walk(root, func(other cc.Node) bool {
			found = found || other == node
			return !found
		})
	}
	return found
}
