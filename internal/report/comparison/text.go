package comparison

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/attune/attune/internal/ranking"
)

// WriteText writes the tables for a terminal, that of all problems last.
func WriteText(out io.Writer, r *ranking.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, t := range r.Tables {
		fmt.Fprintf(w, "%s: %s\n", title(t), caption(t))
		for _, line := range slices.Concat(notes(t), faults(r, t)) {
			fmt.Fprintln(w, line)
		}
		fmt.Fprintln(w)
		if len(t.Standings) == 0 {
			continue
		}
		g := standingsGrid(r, t, false)
		for _, row := range slices.Concat([][]gridCell{g.Header}, g.Rows) {
			var texts []string
			for _, c := range row {
				texts = append(texts, c.Text)
			}
			fmt.Fprintln(w, strings.Join(texts, "\t"))
		}
		fmt.Fprintf(w, "\n%s\n\n", strings.TrimSpace(verdict(t)+"\n"+lead(t)))
	}
	for _, paragraph := range method(r) {
		fmt.Fprintln(w, strings.ReplaceAll(paragraph, ". ", ".\n"))
	}
	return w.Flush()
}
