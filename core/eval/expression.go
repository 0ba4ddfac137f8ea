package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/attune/attune/core/usage"
)

// maxExpression bounds the length of an expression, and so its nesting.
const maxExpression = 2000

// functions are those that an objective may call. expr has others, which read
// the clock or take any amount of time.
var functions = []string{"abs", "ceil", "floor", "max", "min", "round"}

// A nameChecker finds the metrics in expressions, and the names that are none. expr's compiler
// would find some of those too, but it suggests nothing and accepts any member of a map.
type nameChecker struct {
	description *Description
	hasBaseline bool
	used        map[string]bool
	err         error
}

func newNameChecker(description *Description, hasBaseline bool) *nameChecker {
	return &nameChecker{description: description, hasBaseline: hasBaseline, used: map[string]bool{}}
}

// compile checks an expression, and compiles it to give a result of the wanted type.
func (c *nameChecker) compile(text string, resultType expr.Option) (*vm.Program, error) {
	if len(text) > maxExpression {
		return nil, fmt.Errorf("is longer than the limit of %d characters", maxExpression)
	}
	if err := c.check(text); err != nil {
		return nil, err
	}
	env := map[string]any{"baseline": Metrics{}}
	for name := range c.used {
		env[name] = 0.0
	}
	return expr.Compile(text, expr.Env(env), resultType)
}

func (c *nameChecker) check(text string) error {
	tree, err := parser.Parse(text)
	if err != nil {
		return err
	}
	ast.Walk(&tree.Node, c)
	return c.err
}

// Visit implements [ast.Visitor].
func (c *nameChecker) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		c.checkName(n.Value)
	case *ast.MemberNode:
		c.checkName(strings.TrimPrefix(n.String(), "baseline."))
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			c.err = fmt.Errorf("there is no function %q%s", n.Name, usage.Suggest(n.Name, functions))
		}
	}
}

func (c *nameChecker) checkName(name string) {
	known := c.description.Metrics
	switch {
	case c.err != nil:
	case name == "baseline" && !c.hasBaseline:
		c.err = errors.New("this problem has no baseline; use the metrics alone")
	case name == "baseline":
	case !c.description.MoreMetrics && !slices.Contains(known, name):
		c.err = fmt.Errorf("there is no metric %q%s", name, usage.Suggest(name, known))
	default:
		c.used[name] = true
	}
}
