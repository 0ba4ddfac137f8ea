// Package style has the look that all pages share.
package style

import (
	_ "embed"
	"html/template"
)

//go:embed style.css
var shared string

// With returns the shared style sheet, followed by a page's own.
func With(own string) template.CSS { return template.CSS(shared + own) }
