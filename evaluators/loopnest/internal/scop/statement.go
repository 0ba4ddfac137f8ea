package scop

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// A Statement is one assignment.
type Statement struct {
	// Name is S and a number.
	Name string
	Place
	// Loops are those around it, from the outside in. Positions has its place among its
	// neighbours at each depth, and so one entry more.
	Loops     []*Loop
	Positions []int
	// Conditions all hold for the values of the counters at which it runs.
	Conditions []*expr.Expr
	// Target is a load, which gets Value.
	Target, Value *expr.Expr
}

// A Loop is shared by the statements in it.
type Loop struct {
	Name       string
	CountsDown bool
}

// Times returns the order as written: statements run in the lexicographic order of these indices.
func (s *Statement) Times() []*expr.Expr {
	times := []*expr.Expr{expr.Const(int64(s.Positions[0]))}
	for depth, loop := range s.Loops {
		counter := expr.Counter(depth)
		if loop.CountsDown {
			counter = expr.New(expr.Negate, counter)
		}
		times = append(times, counter, expr.Const(int64(s.Positions[depth+1])))
	}
	return times
}

// Terms returns what the statement adds to its target, or nil if it is no sum.
func (s *Statement) Terms() []expr.Term {
	terms := s.Value.Terms()
	own := slices.IndexFunc(terms, func(t expr.Term) bool { return !t.IsNegative && t.Equal(s.Target) })
	if own < 0 || len(terms) < 2 || s.Value.Type.IsFloat != s.Target.Type.IsFloat {
		return nil
	}
	terms = slices.Delete(terms, own, own+1)
	if slices.ContainsFunc(terms, func(t expr.Term) bool { return t.Contains(s.Target.Equal) }) {
		return nil
	}
	return terms
}

// Reduction returns "+", [expr.Min] or [expr.Max] if the statement combines a value into its target in
// that way, so that a series of such statements may run in any order. Otherwise it returns "".
func (s *Statement) Reduction() string {
	if s.Terms() != nil {
		return "+"
	}
	// With NaNs or conversions, the order of comparisons matters.
	if s.Value.Op != expr.Select || s.Target.Type.IsFloat || s.Value.Type != s.Target.Type {
		return ""
	}
	op, a, b := Extremum(s.Value)
	if op == "" || a.Contains(s.Target.Equal) == b.Contains(s.Target.Equal) || !a.Equal(s.Target) && !b.Equal(s.Target) {
		return ""
	}
	return op
}

// Extremum recognises a < b ? a : b and its like.
func Extremum(e *expr.Expr) (op string, a, b *expr.Expr) {
	test, yes, no := e.Args[0], e.Args[1], e.Args[2]
	if !slices.Contains([]string{"<", "<=", ">", ">="}, test.Op) {
		return "", nil, nil
	}
	smaller, larger := test.Args[0], test.Args[1]
	if test.Op[0] == '>' {
		smaller, larger = larger, smaller
	}
	switch {
	case yes.Equal(smaller) && no.Equal(larger):
		return expr.Min, yes, no
	case yes.Equal(larger) && no.Equal(smaller):
		return expr.Max, yes, no
	}
	return "", nil, nil
}

// An Access is a read or a write of a variable by a statement.
type Access struct {
	*Statement
	Load    *expr.Expr
	IsWrite bool
	// IsConditional says that it may not happen, being in a branch of ?:, && or ||.
	// Guards has those of its conditions that are affine.
	IsConditional bool
	Guards        []*expr.Expr
}

// Accesses returns the write, and then each different read.
func (s *Statement) Accesses() []*Access {
	accesses := []*Access{{Statement: s, Load: s.Target, IsWrite: true}}
	var visit func(e *expr.Expr, within Access)
	visit = func(e *expr.Expr, within Access) {
		if e.Op == expr.Load {
			covers := func(a *Access) bool { return !a.IsConditional && a.Load.Equal(e) }
			if within.Load = e; !slices.ContainsFunc(accesses[1:], covers) {
				accesses = append(accesses, &within)
			}
			return
		}
		for i, arg := range e.Args {
			visit(arg, within.entering(e, i))
		}
	}
	visit(s.Value, Access{Statement: s})
	return accesses
}

// entering adds the condition under which an operand is computed.
func (a Access) entering(e *expr.Expr, operand int) Access {
	if operand == 0 || e.Op != expr.Select && e.Op != "&&" && e.Op != "||" {
		return a
	}
	a.IsConditional = true
	if e.Args[0].Op != expr.Index {
		return a
	}
	guard := e.Args[0].Args[0]
	if operand == 2 || e.Op == "||" {
		guard = expr.New("!", guard)
	}
	a.Guards = append(slices.Clip(a.Guards), guard)
	return a
}

// IsCondition reports whether an expression is a comparison, or joins some.
func IsCondition(e *expr.Expr) bool {
	return slices.Contains([]string{"<", "<=", ">", ">=", "==", "!=", "&&", "||", "!"}, e.Op)
}

// Source writes an index of a statement, or a load, with the user's own names.
func (r *Region) Source(s *Statement, e *expr.Expr) string {
	if e.Op == expr.Load {
		text := e.Name
		if r.Variable(e.Name).IsLocal {
			text = strings.TrimRight(text, "_")
		}
		for _, subscript := range e.Args {
			text += "[" + r.Source(s, subscript) + "]"
		}
		return text
	}
	names := map[string]*expr.Expr{}
	for depth, loop := range s.Loops {
		names[expr.CounterName(depth)] = expr.Named(loop.Name)
	}
	for _, p := range r.Params {
		if p.Name != "" {
			names[p.Symbol] = expr.Named(p.Name)
		}
	}
	return e.Substitute(names).C().Text
}

// reads reports whether the statement's value loads a variable.
func (s *Statement) reads(name string) bool { return s.Value.Contains(isLoadOf(name)) }

func isLoadOf(name string) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return e.Op == expr.Load && e.Name == name }
}

// RewriteLoads returns a copy in which the target and each load have gone through a function.
func (s *Statement) RewriteLoads(change func(load *expr.Expr) *expr.Expr) *Statement {
	onLoads := func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.Load {
			return change(e)
		}
		return e
	}
	changed := *s
	changed.Target = s.Target.Rewrite(onLoads)
	changed.Value = s.Value.Rewrite(onLoads)
	return &changed
}
