package comparison

import (
	"embed"
	"html/template"
	"io"
	"strconv"

	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report/style"
)

//go:embed page.html page.css page.js draw.js
var assets embed.FS

var pageTemplate = template.Must(template.ParseFS(assets, "page.html"))

// maxOpenProblems is the most that the page shows unfolded.
const maxOpenProblems = 2

type page struct {
	Main     section
	Problems []section
	AreOpen  bool
	Scores   grid
	Method   []string

	Style  template.CSS
	Script template.JS
	Data   pageData
}

// A section shows one table. Index is its place in the data's Charts.
type section struct {
	Index                         int
	Title, Caption, Verdict, Lead string
	Notes, Faults                 []string
	Standings, Pairs              grid
}

// pageData is what the script draws.
type pageData struct {
	// Strategies gives each its look, by its place.
	Strategies []string          `json:"strategies"`
	Charts     [][]ranking.Chart `json:"charts"`
	Ranks      *rankDiagram      `json:"ranks"`
}

type rankDiagram struct {
	Strategies []string          `json:"strategies"`
	MeanRanks  []ranking.Number  `json:"meanRanks"`
	Groups     [][2]int          `json:"groups"`
	Friedman   *ranking.Friedman `json:"friedman"`
}

// WriteHTML writes a page that needs no other file, and no network.
func WriteHTML(out io.Writer, r *ranking.Report) error {
	p := page{Method: method(r), AreOpen: len(r.Problems) <= maxOpenProblems, Data: pageData{Strategies: r.Strategies}}
	p.Style = style.With(asset("page.css"))
	p.Script = template.JS(asset("draw.js") + asset("page.js"))
	var sections []section
	for i, t := range r.Tables {
		sections = append(sections, section{
			Index: i, Title: title(t), Caption: caption(t), Verdict: verdict(t), Lead: lead(t),
			Notes: notes(t), Faults: faults(r, t), Standings: standingsGrid(r, t, false), Pairs: pairsGrid(t),
		})
		p.Data.Charts = append(p.Data.Charts, shortened(r.Charts(t)))
	}
	p.Main = sections[len(sections)-1]
	if len(r.Problems) > 1 {
		p.Problems = sections[:len(r.Problems)]
		p.Scores = scoresGrid(r)
		p.Data.Ranks = newRankDiagram(r.Main())
	}
	return pageTemplate.Execute(out, p)
}

func asset(name string) string {
	text, _ := assets.ReadFile(name) // It is embedded.
	return string(text)
}

func newRankDiagram(t *ranking.Table) *rankDiagram {
	if len(t.Standings) < 2 {
		return nil
	}
	d := &rankDiagram{Groups: t.Groups(), Friedman: t.Friedman}
	for _, s := range t.ByMeanRank() {
		d.Strategies = append(d.Strategies, s.Strategy)
		d.MeanRanks = append(d.MeanRanks, s.MeanRank)
	}
	return d
}

// shortened drops the digits that nobody can see, which would be most of the page's size.
func shortened(charts []ranking.Chart) []ranking.Chart {
	for _, c := range charts {
		for _, line := range c.Lines {
			for _, numbers := range [][]ranking.Number{line.Middle, line.Low, line.High} {
				for i, n := range numbers {
					short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(n), 'g', 9, 64), 64)
					numbers[i] = ranking.Number(short)
				}
			}
		}
	}
	return charts
}
