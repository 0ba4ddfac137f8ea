package scop

// This file writes sets and maps in isl's notation.

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// Tuple writes a name with some indices.
func Tuple(name string, indices ...*expr.Expr) string {
	var texts []string
	for _, index := range indices {
		texts = append(texts, index.ISL())
	}
	return name + "[" + strings.Join(texts, ", ") + "]"
}

// Symbols returns so many, which are named by a letter and a number.
func Symbols(letter string, count int) (symbols []*expr.Expr) {
	for i := range count {
		symbols = append(symbols, expr.Named(fmt.Sprint(letter, i)))
	}
	return symbols
}

// Counters returns the symbols of the statement's loops.
func (s *Statement) Counters() []*expr.Expr { return Symbols("i", len(s.Loops)) }

// Tuple writes any instance of the statement.
func (s *Statement) Tuple() string { return Tuple(s.Name, s.Counters()...) }

// Set reads what stands between the braces. The symbols are parameters too, beside the region's own.
func (m *Model) Set(text string, symbols ...*expr.Expr) isl.Set {
	return m.ISL.Set(m.withParams(text, symbols))
}

// Map reads what stands between the braces.
func (m *Model) Map(text string) isl.Map {
	return m.ISL.Map(m.withParams(text, nil))
}

func (m *Model) withParams(text string, symbols []*expr.Expr) string {
	var params []*expr.Expr
	for _, p := range m.Params {
		params = append(params, expr.Named(p.Symbol))
	}
	return Tuple("", append(params, symbols...)...) + " -> { " + text + " }"
}

// ConditionOn turns a set of a statement's instances into a condition on its counters.
func (m *Model) ConditionOn(s *Statement, instances isl.Set) *expr.Expr {
	return instances.Intersect(m.Set(s.Tuple(), s.Counters()...)).Condition(m.Context)
}
