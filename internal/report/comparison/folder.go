package comparison

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report/figure"
)

// A File is one in the folder of figures and tables.
type File struct {
	Name string
	// Write may return [figure.ErrEmpty].
	Write func(io.Writer, *ranking.Report) error
}

// Files returns those of a comparison on the named problems.
func Files(problems []string) []File {
	files := []File{
		{"report.html", WriteHTML},
		{"ranking.csv", writeRankingCSV},
		{"pairs.csv", writePairsCSV},
		{"runs.csv", writeRunsCSV},
		{"ranking.tex", func(out io.Writer, r *ranking.Report) error {
			return writeLaTeX(out, standingsGrid(r, r.Main(), true), describe(r))
		}},
		{"pairs.tex", func(out io.Writer, r *ranking.Report) error {
			return writeLaTeX(out, pairsGrid(r.Main()), describe(r))
		}},
	}
	files = addFigure(files, "ranking", func(r *ranking.Report) figure.Figure { return figure.Ranking(r, r.Main()) })
	files = addFigure(files, "convergence", func(r *ranking.Report) figure.Figure {
		return figure.Convergence(r, r.Main())
	})
	if len(problems) == 1 {
		return files
	}
	files = append(files, File{"scores.tex", func(out io.Writer, r *ranking.Report) error {
		return writeLaTeX(out, scoresGrid(r), "The mean score on each problem, with the best in bold.")
	}})
	files = addFigure(files, "critical-difference", func(r *ranking.Report) figure.Figure {
		return figure.CriticalDifference(r.Main())
	})
	for i, stem := range fileStems(problems) {
		files = addFigure(files, "convergence-"+stem, func(r *ranking.Report) figure.Figure {
			return figure.Convergence(r, r.Tables[i])
		})
	}
	return files
}

// FilesAboutSeveral names those that only a comparison on several problems has, and that bear no problem's name.
var FilesAboutSeveral = []string{"scores.tex", "critical-difference.svg", "critical-difference.pdf"}

func describe(r *ranking.Report) string {
	t := r.Main()
	return strings.Join(slices.Concat([]string{title(t) + ":", caption(t), verdict(t)}, notes(t), faults(r, t)), " ")
}

func addFigure(files []File, stem string, draw func(*ranking.Report) figure.Figure) []File {
	return append(files,
		File{stem + ".svg", func(out io.Writer, r *ranking.Report) error { return draw(r).WriteSVG(out) }},
		File{stem + ".pdf", func(out io.Writer, r *ranking.Report) error { return draw(r).WritePDF(out) }},
	)
}

var (
	extensions = regexp.MustCompile(`(?i)(\.(toml|json|gz))+$`)
	unsafe     = regexp.MustCompile(`[^a-z0-9]+`)
)

// fileStems gives each problem a name that suits any file system, and LaTeX. It has the folder too, if it needs that.
func fileStems(problems []string) []string {
	const maxLength = 80
	clean := func(name string) string {
		name = strings.ToLower(extensions.ReplaceAllString(name, ""))
		name = unsafe.ReplaceAllString(name, "-")
		return strings.Trim(name[max(0, len(name)-maxLength):], "-")
	}
	bases := map[string]int{}
	for _, name := range problems {
		bases[clean(filepath.Base(name))]++
	}
	var stems []string
	for i, name := range problems {
		stem := clean(filepath.Base(name))
		if bases[stem] > 1 {
			stem = clean(filepath.Base(filepath.Dir(name)) + "/" + filepath.Base(name))
		}
		for stem == "" || slices.Contains(stems, stem) {
			stem = strings.TrimPrefix(fmt.Sprintf("%s-%d", stem, i+1), "-")
		}
		stems = append(stems, stem)
	}
	return stems
}
