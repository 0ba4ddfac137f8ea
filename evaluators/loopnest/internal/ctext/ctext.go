// Package ctext lays out generated C.
package ctext

import (
	"fmt"
	"strings"
)

// A Writer indents its lines by their braces.
type Writer struct {
	// Depth is the number of braces that are open.
	Depth   int
	builder strings.Builder
}

func (w *Writer) String() string { return w.builder.String() }

// Line adds one. Directives are not indented.
func (w *Writer) Line(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if strings.HasPrefix(line, "}") {
		w.Depth--
	}
	if line != "" && line[0] != '#' {
		w.builder.WriteString(strings.Repeat("  ", w.Depth))
	}
	w.builder.WriteString(line + "\n")
	if strings.HasSuffix(line, "{") {
		w.Depth++
	}
}

// Verbatim adds text as it is.
func (w *Writer) Verbatim(text string) { w.builder.WriteString(text) }
