package comparison

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

var (
	latexEscapes = strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		// At the start of a row, these two would be arguments of the line break before it.
		"[", "{[}", "*", "{*}",
		"--", "-{}-", "\n", " ", "\r", " ",
	)
	numberInText = regexp.MustCompile(`(-?[0-9.]+)(?:e\+?(-?)0*([0-9]+))?`)
)

// writeLaTeX writes a tabular, to be put into a table with \input. The note becomes a comment.
func writeLaTeX(out io.Writer, g grid, note string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%%%s It needs \\usepackage{booktabs}.\n", signature)
	fmt.Fprintf(&text, "%% %s\n", strings.Join(strings.Fields(note), " "))
	alignment := ""
	var header []string
	for _, c := range g.Header {
		if c.IsName {
			alignment += "l"
		} else {
			alignment += "r"
		}
		header = append(header, latexEscapes.Replace(c.Text))
	}
	fmt.Fprintf(&text, "\\begin{tabular}{%s}\n\\toprule\n%s \\\\\n\\midrule\n", alignment, strings.Join(header, " & "))
	for _, row := range g.Rows {
		var cells []string
		for _, c := range row {
			cells = append(cells, latexCell(c))
		}
		fmt.Fprintf(&text, "%s \\\\\n", strings.Join(cells, " & "))
	}
	text.WriteString("\\bottomrule\n\\end{tabular}\n")
	_, err := io.WriteString(out, text.String())
	return err
}

// latexCell sets numbers as mathematics, for their minus signs and their powers of ten.
func latexCell(c gridCell) string {
	if c.IsName {
		return latexEscapes.Replace(c.Text)
	}
	return numberInText.ReplaceAllStringFunc(c.Text, func(number string) string {
		parts := numberInText.FindStringSubmatch(number)
		math := parts[1]
		if parts[3] != "" {
			math += `\cdot10^{` + parts[2] + parts[3] + "}"
		}
		if c.IsBest {
			math = `\mathbf{` + math + "}"
		}
		return "$" + math + "$"
	})
}
