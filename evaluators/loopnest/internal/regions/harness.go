package regions

// This file puts a region into a function of its own, for the driver to call.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// shared returns the variables that are not the region's own, and are not also its sizes.
func (t *target) shared() []*scop.Variable {
	return slices.DeleteFunc(slices.Clone(t.model.Variables), func(v *scop.Variable) bool {
		isSize := slices.ContainsFunc(t.Sizes, func(s csource.Size) bool { return s.Name == v.Name })
		return v.IsLocal || isSize
	})
}

// harness returns a C file in which some code stands in the region's place. Its variables are declared as the
// user's are, so that the compiler knows as much. With constants, the sizes that are macros have those values.
func (t *target) harness(code string, constants expr.Values) string {
	var w ctext.Writer
	var params, args, before, after []string
	names := map[string]*expr.Expr{}
	for i, size := range t.Sizes {
		names[size.Symbol] = expr.Named(size.Name)
		if size.IsConstant && constants != nil {
			w.Line("#define %s ((%s)%d)", size.Name, size.Type.Name, constants[size.Symbol])
		} else {
			params = append(params, size.Type.Name+" "+size.Name)
			args = append(args, fmt.Sprintf("sizes[%d]", i))
		}
	}
	for _, p := range t.model.Params {
		if p.Definition != nil {
			names[p.Symbol] = p.Definition.Substitute(names)
		}
	}
	for _, declaration := range t.Declarations {
		isSize := func(s csource.Size) bool { return strings.HasPrefix(declaration, "#define "+s.Name+" ") }
		if !slices.ContainsFunc(t.Sizes, isSize) {
			w.Line("%s", declaration)
		}
	}
	for i, v := range t.shared() {
		args = append(args, fmt.Sprintf("variables[%d]", i))
		if len(v.Dims) > 0 {
			params = append(params, t.declareArray(v, names))
			continue
		}
		params = append(params, fmt.Sprintf("%s *attune_%s", v.Type.Name, v.Name))
		before = append(before, fmt.Sprintf("%s %s = *attune_%[2]s;", v.Type.Name, v.Name))
		if t.isResult(v) {
			after = append(after, fmt.Sprintf("*attune_%s = %[1]s;", v.Name))
		}
	}
	w.Line("__attribute__((noinline)) void attune_region(%s) {", strings.Join(params, ", "))
	w.Verbatim(strings.Join(slices.Concat(t.Counters, before, []string{"{", code, "}"}, after, []string{""}), "\n"))
	w.Line("}")
	w.Line("void attune_call(const long *sizes, void **variables) { attune_region(%s); }", strings.Join(args, ", "))
	return w.String()
}

func (t *target) declareArray(v *scop.Variable, names map[string]*expr.Expr) string {
	pointer := "*" + v.Name
	if t.IsRestrict[v.Name] {
		pointer = "*__restrict " + v.Name
	}
	declaration := fmt.Sprintf("%s (%s)", v.Type.Name, pointer)
	if v.Strides == nil {
		for _, size := range v.Dims[1:] {
			declaration += "[" + size.Substitute(names).C().Text + "]"
		}
	}
	return declaration
}

// isResult reports whether a variable's last value is checked.
func (t *target) isResult(v *scop.Variable) bool { return v.IsLive && t.model.IsWritten(v) }

// layout tells the driver the sizes, and then of each variable: its kind, the bytes of an element, the first and the
// last element that are used, the length of a row, whether it is written, whether it is checked, and the most
// terms of any sum.
func (t *target) layout(sizes expr.Values) string {
	text := fmt.Sprintln(len(t.Sizes), len(t.shared()))
	for _, size := range t.Sizes {
		text += fmt.Sprintln(sizes[size.Symbol])
	}
	terms := t.model.LongestSum(sizes)
	for _, v := range t.shared() {
		kind := "signed"
		if v.Type.IsFloat {
			kind = "float"
		} else if v.Type.IsUnsigned {
			kind = "unsigned"
		}
		first, last, row := 0.0, 0.0, 0.0
		if t.model.Footprints[v] != nil {
			first, last = t.model.Span(v, sizes)
		}
		if len(v.Dims) > 1 {
			row = v.StridesAt(sizes)[len(v.Dims)-2]
		}
		text += fmt.Sprintf("%s %d %.0f %.0f %.0f %t %t %g\n",
			kind, v.Type.Size, min(0, first), last, row, t.model.IsWritten(v), t.isResult(v), terms)
	}
	return text
}
