// Package scop models a region of C whose control flow and subscripts are affine, which is also called a
// static control part. isl finds its dependences, and the conditions under which they are all there are.
package scop

import (
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// A Region is a list of statements, each of which knows the loops around it.
type Region struct {
	Params     []*Param
	Variables  []*Variable
	Statements []*Statement
	// Hazards are the ways in which C would not mean what the indices say.
	Hazards []Hazard
	// ExposedSizes names the variables behind parameters that a pointer may reach.
	ExposedSizes []string
	// Types has those that macros, sizes and typedefs had, by an expression of each.
	Types map[string]expr.Type
	// Sizes has the value of each parameter that the region is tuned for.
	Sizes expr.Values
	Names Names
}

// A Param is an integer that the indices use, and that the region does not change.
type Param struct {
	// Symbol stands for it in indices and in generated code.
	Symbol string
	// Name is that of its variable or macro. Without one, Definition makes it of earlier parameters.
	Name       string
	Definition *expr.Expr
	// IsPinned says that the indices have its value in its place, so that no other value will do.
	IsPinned bool
}

// A Variable is an array, or a scalar if it has no dimensions.
type Variable struct {
	Name string
	Type expr.Type
	// Dims has the declared size of each dimension, or nil where that is not known.
	Dims []*expr.Expr
	// Strides is set if the dimensions lie in one flat array. Origin, if set too, is the subscripts of its first element.
	Strides, Origin []*expr.Expr
	// IsPointer says that it may overlap other variables, and IsExposed that a pointer may reach it.
	IsPointer, IsExposed bool
	// IsLocal says that generated code declares it, and IsLive that its values may be read after the region.
	IsLocal, IsLive bool
}

// A Hazard is a condition, over so many counters, that must never hold.
type Hazard struct {
	Depth     int
	Condition *expr.Expr
	Place
	Reason string
}

// A Place is where something is in the user's file.
type Place struct {
	Line int
	// Text is its source, after preprocessing.
	Text string
}

// An Error says why a region cannot be modelled.
type Error struct {
	Place
	Reason string
	// Params names those that are in the way, of which one might be pinned.
	Params []string
}

func (e *Error) Error() string { return fmt.Sprintf("%.80q %s", e.Text, e.Reason) }

// NoteType records that of an expression, for generated code to test.
func (r *Region) NoteType(expression string, t expr.Type) {
	r.Types = maps.Collect(maps.All(r.Types)) // A copy of the region may be put back.
	r.Types[expression] = t
}

// Variable finds one by name.
func (r *Region) Variable(name string) *Variable {
	return r.Variables[slices.IndexFunc(r.Variables, func(v *Variable) bool { return v.Name == name })]
}

// IsWritten reports whether any statement assigns to a variable.
func (r *Region) IsWritten(v *Variable) bool {
	return slices.ContainsFunc(r.Statements, func(s *Statement) bool { return s.Target.Name == v.Name })
}

// Resized returns sizes in which each parameter that is free to change has gone through a function.
func (r *Region) Resized(sizes expr.Values, change func(p *Param, value int64) int64) expr.Values {
	sizes = maps.Clone(sizes)
	for _, p := range r.Params {
		if p.Definition != nil {
			sizes[p.Symbol] = p.Definition.Eval(sizes)
		} else if !p.IsPinned {
			sizes[p.Symbol] = change(p, sizes[p.Symbol])
		}
	}
	return sizes
}

// ParamsOf returns the names of the variables and macros that some indices use.
func (r *Region) ParamsOf(indices ...*expr.Expr) (names []string) {
	for _, p := range r.Params {
		if p.Name != "" && slices.ContainsFunc(indices, func(e *expr.Expr) bool { return e.Uses(p.Symbol) }) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Offset returns the distance of an element from the start of a flat array.
func (v *Variable) Offset(subscripts []*expr.Expr) *expr.Expr {
	offset := expr.Const(0)
	for dim, subscript := range subscripts {
		if v.Origin != nil {
			subscript = expr.New("-", subscript, v.Origin[dim])
		}
		offset = expr.New("+", offset, expr.New("*", subscript, v.Strides[dim]))
	}
	return offset
}

// Names holds the identifiers that are in use.
type Names map[string]bool

// Fresh takes a new one. It ends in an underscore, and so is no keyword of C or isl.
func (n Names) Fresh(base string) string {
	name := base + "_"
	for number := 2; n[name]; number++ {
		name = fmt.Sprintf("%s%d_", base, number)
	}
	n[name] = true
	return name
}
