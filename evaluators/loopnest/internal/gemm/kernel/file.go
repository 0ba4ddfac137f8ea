package kernel

// This file puts the kernels together, behind the functions that users call.

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

// A Kernel is the code for one shape, or for all if Shape is nil. The general path's tiles need two vectors.
type Kernel struct {
	Shape *Shape
	Plan
	// IsFaster says that it is to take its calls from the user's BLAS.
	IsFaster bool
	// About is a comment.
	About string
}

// A File is a C file and its header.
type File struct {
	// Name is that of the function, and Real is float or double.
	Name, Real string
	// Kernels has those of the wider sets first. A call that none takes ends the program.
	Kernels []Kernel
}

//go:embed *.txt
var texts embed.FS

// templates parses them only when they are needed, since attune cc starts for every file of a build.
var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"truth": truth, "upper": strings.ToUpper, "attribute": attributeOf, "number": number}
	return template.Must(template.New("").Funcs(functions).ParseFS(texts, "*.txt"))
})

func number(x *float64) string { return "(real)" + strconv.FormatFloat(*x, 'g', -1, 64) }

// ElementBytes returns the size of float or double.
func ElementBytes(real string) int {
	if real == "float" {
		return 4
	}
	return 8
}

// Letter returns the one that BLAS has for float or double.
func Letter(real string) string { return map[string]string{"float": "s", "double": "d"}[real] }

// Letter returns that of the file's type.
func (f File) Letter() string { return Letter(f.Real) }

// Header returns the text of NAME.h.
func (f File) Header() string { return execute("header.h.txt", f) }

// Source returns the text of NAME.c, which needs no other file.
func (f File) Source() string {
	s := source{File: f}
	for i, k := range f.Kernels {
		s.Routines = append(s.Routines, newRoutine(k, i+1, ElementBytes(f.Real)))
	}
	return execute("file.c.txt", s)
}

func execute(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // The templates are this package's own.
	}
	return text.String()
}

// A source is a File as its template sees it.
type source struct {
	File
	Routines []*routine
}

// Sets returns those in use.
func (s source) Sets() []Set {
	return slices.DeleteFunc(slices.Clone(Sets), func(set Set) bool {
		return !slices.ContainsFunc(s.Kernels, func(k Kernel) bool { return k.Set == set })
	})
}

// Units returns a routine for each set and width in use.
func (s source) Units() (units []*routine) {
	for _, r := range s.Routines {
		if !slices.ContainsFunc(units, func(other *routine) bool { return other.Unit == r.Unit }) {
			units = append(units, r)
		}
	}
	return units
}

// PlainShapes returns the routines for shapes without extras, by their M.
func (s source) PlainShapes() (groups [][]*routine) {
	byM := map[int][]*routine{}
	for _, r := range s.Routines {
		if r.Shape != nil && !r.Shape.HasExtras() {
			byM[r.Shape.M] = append(byM[r.Shape.M], r)
		}
	}
	for _, m := range slices.Sorted(maps.Keys(byM)) {
		groups = append(groups, byM[m])
	}
	return groups
}

// Matches returns the test of the sizes and the layout of a row-major call.
func (r *routine) Matches() string {
	s := r.Shape
	trans := func(name string, isTransposed bool) string {
		if isTransposed {
			return "is_transposed(" + name + ")"
		}
		return name + " == NO_TRANS"
	}
	return fmt.Sprintf("m == %d && n == %d && k == %d && lda == %d && ldb == %d && ldc == %d &&\n        %s && %s && RUNS_%s",
		s.M, s.N, s.K, s.LDA, s.LDB, s.LDC, trans("transa", s.TransA), trans("transb", s.TransB), strings.ToUpper(r.Set.Name))
}

// MatchesFactors returns the test of alpha and beta.
func (r *routine) MatchesFactors() string {
	test := "!is_zero(alpha)"
	if r.Shape.Alpha != nil {
		test = "is_same(alpha, " + number(r.Shape.Alpha) + ")"
	}
	if r.Shape.Beta != nil {
		test += " && is_same(beta, " + number(r.Shape.Beta) + ")"
	}
	return test
}

// Shuffles defines, for each distance, the two halves of a step of a transposition.
func (r *routine) Shuffles() string {
	var lines []string
	for _, distance := range r.Distances() {
		var low, high []string
		for lane := range r.Lanes {
			from := lane
			if lane&distance != 0 {
				from = r.Lanes + lane - distance
			}
			low = append(low, strconv.Itoa(from))
			high = append(high, strconv.Itoa(from+distance))
		}
		const format = "#define %s%d_%s(a, b) SHUFFLE(indices_%[3]s, a, b, %s)"
		lines = append(lines, fmt.Sprintf(format, "LOW", distance, r.Unit, strings.Join(low, ", ")))
		lines = append(lines, fmt.Sprintf(format, "HIGH", distance, r.Unit, strings.Join(high, ", ")))
	}
	return strings.Join(lines, "\n")
}

// Distances returns those of the Shuffles.
func (r *routine) Distances() (distances []int) {
	for distance := 1; distance < r.Lanes; distance *= 2 {
		distances = append(distances, distance)
	}
	return distances
}

// Suffix is that of x86's instructions for the type.
func (r *routine) Suffix() string { return map[int]string{4: "ps", 8: "pd"}[r.elementBytes] }
