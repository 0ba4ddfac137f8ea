// Package interpose writes the C of a shared library that stands before a program's BLAS.
package interpose

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
)

// Lookup has find_next, which finds a function in that BLAS. It must come first in a file.
//
//go:embed lookup.c.txt
var Lookup string

//go:embed symbols.c.txt
var symbols string

// Symbols defines the CBLAS and Fortran functions for float or double, in all their usual spellings. Each runs
// the macro HANDLE_s or HANDLE_d, whose arguments are a statement that calls the BLAS, and then those of cblas_dgemm.
// There next() returns the function of the BLAS, or null; fits says that an int holds each size; and is_fortran is set
// in a Fortran function.
func Symbols(real string) string {
	var text strings.Builder
	data := map[string]string{"Real": real, "Letter": kernel.Letter(real)}
	if err := template.Must(template.New("").Parse(symbols)).Execute(&text, data); err != nil {
		panic(err) // The template is this package's own.
	}
	return text.String()
}
