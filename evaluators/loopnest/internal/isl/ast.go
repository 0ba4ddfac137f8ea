package isl

import (
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// A Node is a [*For], an [*If] or an [*Instance].
type Node any

// A For counts through its range by Step. A loop of the schedule that runs only once may have none.
type For struct {
	Counter string
	// Label is that of the schedule's loop. It is "" for one that isl has added, as it does for some
	// strides. So neither the counter's name nor the depth tells which loop this is.
	Label string
	Range
	Step int64
	Body []Node
}

// An If has an optional Else.
type If struct {
	Condition  *expr.Expr
	Then, Else []Node
}

// An Instance runs a statement with values for its counters.
type Instance struct {
	Statement string
	Args      []*expr.Expr
}

// Loops returns the code that follows a schedule, for parameters that meet a condition.
func (s Schedule) Loops(given Set) []Node {
	s.setOption("ast_build_detect_min_max", 1)
	s.setOption("ast_build_scale_strides", 0)
	build := s.build("ast_build", "ast_build_from_context", given.params().copy())
	return readNode(build.get("ast_node", "node_from_schedule", s.copy()), "")
}

// These are the cases of isl_ast_node_type, and of isl_ast_expr_type.
const (
	nodeFor, nodeIf, nodeBlock, nodeMark, nodeUser = 1, 2, 3, 4, 5
	exprOperation, exprID, exprInt                 = 0, 1, 2
)

// readNode gives a label to the outermost loops that come before any other mark.
func readNode(node object, label string) []Node {
	switch node.ask("get_type") {
	case nodeFor:
		return []Node{readFor(node, label)}
	case nodeMark:
		return readNode(node.get("ast_node", "mark_get_node"), node.idName(node.get("id", "mark_get_id").pointer))
	case nodeIf:
		branch := &If{Condition: readExpr(node.get("ast_expr", "if_get_cond"))}
		branch.Then = readNode(node.get("ast_node", "if_get_then_node"), label)
		if node.ask("if_has_else_node") == 1 {
			branch.Else = readNode(node.get("ast_node", "if_get_else_node"), label)
		}
		return []Node{branch}
	case nodeBlock:
		var nodes []Node
		children := node.get("ast_node_list", "block_get_children")
		for i := range children.ask("size") {
			nodes = append(nodes, readNode(children.get("ast_node", "get_at", uintptr(i)), label)...)
		}
		return nodes
	case nodeUser:
		args := readArgs(node.get("ast_expr", "user_get_expr"))
		if len(args) > 0 {
			return []Node{&Instance{Statement: args[0].Name, Args: args[1:]}}
		}
	}
	return nil
}

func readFor(node object, label string) *For {
	loop := &For{Counter: readExpr(node.get("ast_expr", "for_get_iterator")).Name, Label: label, Step: 1}
	loop.Low = readExpr(node.get("ast_expr", "for_get_init"))
	loop.High = loop.Low
	if node.ask("for_is_degenerate") == 0 {
		loop.Step = readExpr(node.get("ast_expr", "for_get_inc")).Int
		// The test is counter <= bound, or counter < bound.
		switch test := readExpr(node.get("ast_expr", "for_get_cond")); test.Op {
		case "<=":
			loop.High = test.Args[1]
		case "<":
			loop.High = expr.New("-", test.Args[1], expr.Const(1))
		default:
			node.fail()
		}
	}
	loop.Body = readNode(node.get("ast_node", "for_get_body"), "")
	return loop
}

// operators is in the order of isl_ast_expr_op_type.
var operators = []string{
	"&&", "&&", "||", "||", expr.Max, expr.Min, expr.Negate, "+", "-", "*", "/", expr.FloorDiv, "/", "%", "%",
	expr.Select, expr.Select, "==", "<=", "<", ">=", ">",
}

// readExpr returns 0 after an error.
func readExpr(e object) *expr.Expr {
	switch e.ask("get_type") {
	case exprID:
		return expr.Named(e.idName(e.get("id", "get_id").pointer))
	case exprInt:
		return expr.Const(int64(e.call("val_get_num_si", e.get("val", "get_val").pointer)))
	case exprOperation:
		args := readArgs(e)
		kind := e.ask("op_get_type")
		if kind < 0 {
			break
		}
		op := operators[kind]
		for (op == expr.Min || op == expr.Max) && len(args) > 2 {
			args = append(args[2:], expr.New(op, args[0], args[1]))
		}
		return expr.New(op, args...)
	}
	return expr.Const(0)
}

func readArgs(e object) (args []*expr.Expr) {
	for i := range e.ask("op_get_n_arg") {
		args = append(args, readExpr(e.get("ast_expr", "op_get_arg", uintptr(i))))
	}
	return args
}
