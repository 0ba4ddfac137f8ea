package front

import (
	"reflect"
	"regexp"
	"strings"

	"modernc.org/cc/v4"
)

var (
	placed = regexp.MustCompile(`(?m)^(.+?:\d+:\d+):? (.*)$`)
	// trace is the place in the parser's own source that ends its errors.
	trace = regexp.MustCompile(`\s*\(\w+\.go:.*`)
)

// explain returns the first of the parser's errors. A few have no place, and for those
// it looks through the syntax itself.
func explain(file string, err error, config *cc.Config, sources []cc.Source) error {
	if found := placed.FindStringSubmatch(err.Error()); found != nil && strings.HasPrefix(found[1], theEnd) {
		return &Error{file, "it ends in the midst of a declaration; is a } or a ; missing?"}
	} else if found != nil {
		return &Error{found[1], trace.ReplaceAllString(found[2], "")}
	}
	if ast, _ := cc.Parse(config, sources); ast != nil {
		labels, pointer := map[string]bool{}, false
		walk(reflect.ValueOf(ast.TranslationUnit), func(n any) {
			switch x := n.(type) {
			case *cc.FunctionDefinition:
				labels = map[string]bool{}
			case *cc.LabeledStatement:
				if name := x.Token.SrcStr(); x.Case == cc.LabeledStatementLabel && labels[name] {
					fail(x, "the label %s is there twice", name)
				}
				labels[x.Token.SrcStr()] = true
			case *cc.AssignmentExpression:
				checkTarget(x.UnaryExpression)
			case *cc.Initializer:
				if last, ok := x.AssignmentExpression.(*cc.PrimaryExpression); ok && last.Case == cc.PrimaryExpressionFloat && pointer && strings.Contains(err.Error(), "PointerType") {
					fail(x, "a pointer cannot be given the value %s", quote(x))
				}
			case *cc.InitDeclarator:
				pointer = x.Declarator.Pointer != nil
			case *cc.DirectAbstractDeclarator:
				if x.Case == cc.DirectAbstractDeclaratorArrStar {
					fail(x, "[*] is not supported; write []")
				}
			case *cc.UnaryExpression:
				if x.Case == cc.UnaryExpressionInc || x.Case == cc.UnaryExpressionDec {
					checkTarget(x.UnaryExpression)
				}
			case *cc.PostfixExpression:
				if x.Case == cc.PostfixExpressionInc || x.Case == cc.PostfixExpressionDec {
					checkTarget(x.PostfixExpression)
				}
			}
		})
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return &Error{file, "this is not valid C, or not supported: " + trace.ReplaceAllString(first, "")}
}

func checkTarget(n cc.ExpressionNode) {
	var named bool
	switch x := unwrap(n).(type) {
	case *cc.PrimaryExpression:
		named = x.Case == cc.PrimaryExpressionIdent
	case *cc.UnaryExpression:
		named = x.Case == cc.UnaryExpressionDeref
	case *cc.PostfixExpression:
		if x.Case == cc.PostfixExpressionSelect {
			checkTarget(x.PostfixExpression)
		}
		named = x.Case != cc.PostfixExpressionCall && x.Case != cc.PostfixExpressionInc && x.Case != cc.PostfixExpressionDec
	}
	if !named {
		fail(n, "%s cannot be assigned to", quote(n))
	}
}

// walk visits the nodes of a tree, each before those below it.
func walk(v reflect.Value, visit func(any)) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Pointer || v.IsNil() || !v.CanInterface() {
		return
	}
	visit(v.Interface())
	for _, field := range v.Elem().Fields() {
		walk(field, visit)
	}
}
