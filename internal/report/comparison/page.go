package comparison

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/attune/attune/internal/report/chart"
)

//go:embed page.html
var page string

// colours are those of Okabe and Ito, which stay apart for the colour-blind.
// After the last, they come again with dashes.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"}

// WriteHTML writes a page that needs no other file, no network and no script.
func (r *Report) WriteHTML(out io.Writer) error {
	t, err := chart.Page(page, template.FuncMap{
		"colour":     func(i int) string { return colours[i%len(colours)] },
		"dash":       func(i int) int { return 4 * (i / len(colours)) },
		"method":     func() string { return methodNote },
		"strategies": r.Tables[0].strategies,
		"rest":       func(rows [][]string) [][]string { return slices.Delete(rows, 0, 1) },
	})
	if err != nil {
		return err
	}
	return t.Execute(out, r)
}
