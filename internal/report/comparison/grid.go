package comparison

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/ranking"
)

// A grid is a table for people, which the terminal, the page and LaTeX each lay out.
type grid struct {
	Header []gridCell
	Rows   [][]gridCell
}

type gridCell struct {
	Text string
	// IsName marks the user's text. Any other cell holds numbers.
	IsName bool
	// IsBest marks the highest score in its row.
	IsBest bool
}

// A column gives the cell of each item.
type column[T any] struct {
	header string
	text   func(T) string
	isName bool
}

func newGrid[T any](items []T, columns []column[T]) grid {
	var g grid
	for _, c := range columns {
		g.Header = append(g.Header, gridCell{Text: c.header, IsName: c.isName})
	}
	for _, item := range items {
		var row []gridCell
		for _, c := range columns {
			row = append(row, gridCell{Text: c.text(item), IsName: c.isName})
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

type standing = *ranking.Standing

// standingsGrid has a row for each strategy. In brief, it fits the width of a paper's page.
func standingsGrid(r *ranking.Report, t *ranking.Table, isBrief bool) grid {
	columns := []column[standing]{
		{header: "rank", text: func(s standing) string { return strconv.Itoa(s.Rank) }},
		{header: "strategy", text: func(s standing) string { return s.Strategy }, isName: true},
		{header: "score", text: func(s standing) string { return score(s.Score) }},
		{header: "95% interval", text: func(s standing) string { return scoreInterval(s.ScoreInterval) }},
	}
	add := func(header string, text func(standing) string) {
		columns = append(columns, column[standing]{header: header, text: text})
	}
	if r.Problems[0].Methodology != nil {
		add("methodology", func(s standing) string { return score(s.MethodologyScore) })
	}
	if t.Problem == nil {
		add("mean rank", func(s standing) string { return fmt.Sprintf("%.2f", float64(s.MeanRank)) })
	} else {
		add("median best", func(s standing) string { return value(s.Best.Median) })
		add(medianIntervalHeader(t), func(s standing) string {
			return value(s.Best.Interval[0]) + " to " + value(s.Best.Interval[1])
		})
	}
	if isBrief {
		return newGrid(t.Standings, columns)
	}
	if t.Problem != nil {
		add("trials to 1%", func(s standing) string { return describeReach(s.Within1, s.Runs) })
		add("trials to 5%", func(s standing) string { return describeReach(s.Within5, s.Runs) })
	}
	tied := func(s standing) string { return strings.Join(s.Tied, ", ") }
	return newGrid(t.Standings, append(columns, column[standing]{"no clear difference from", tied, true}))
}

// medianIntervalHeader claims no more than few seeds can give.
func medianIntervalHeader(t *ranking.Table) string {
	percent := 95.0
	if len(t.Standings) > 0 {
		percent = min(percent, math.Floor(100*t.Standings[0].Best.Confidence+1e-9))
	}
	return fmt.Sprintf("%g%% interval", percent)
}

func describeReach(r ranking.Reach, runs int) string {
	return fmt.Sprintf("%s (%d/%d)", value(r.Trials), r.Runs, runs)
}

func pairsGrid(t *ranking.Table) grid {
	type pair = ranking.Pair
	return newGrid(t.Pairs, []column[pair]{
		{header: "ahead", text: func(p pair) string { return p.Strategies[0] }, isName: true},
		{header: "behind", text: func(p pair) string { return p.Strategies[1] }, isName: true},
		{header: "difference", text: func(p pair) string { return score(p.Difference) }},
		{header: "95% interval", text: func(p pair) string { return scoreInterval(p.DifferenceInterval) }},
		{header: "wins:losses", text: func(p pair) string { return fmt.Sprintf("%d:%d", p.Wins, p.Losses) }},
		{header: "p", text: func(p pair) string { return fmt.Sprintf("%.2g", p.P) }},
		{header: "corrected", text: func(p pair) string { return fmt.Sprintf("%.2g", p.Corrected) }},
		{header: "clear", text: func(p pair) string { return yesOrNo(p.Better != nil) }},
	})
}

func yesOrNo(truth bool) string {
	if truth {
		return "yes"
	}
	return "no"
}

// scoresGrid has a row for each problem, with the mean score of each strategy.
func scoresGrid(r *ranking.Report) grid {
	strategies := inOrderOfRank(r)
	g := grid{Header: []gridCell{{Text: "problem", IsName: true}}}
	for _, strategy := range strategies {
		g.Header = append(g.Header, gridCell{Text: strategy})
	}
	for _, t := range r.ProblemTables() {
		row := []gridCell{{Text: t.Problem.Name, IsName: true}}
		for _, strategy := range strategies {
			c := gridCell{Text: "-"}
			if s := t.Standing(strategy); s != nil {
				c = gridCell{Text: score(s.Score), IsBest: s.Rank == 1}
			}
			row = append(row, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// inOrderOfRank returns all strategies, with those last that the main table leaves out.
func inOrderOfRank(r *ranking.Report) []string {
	var names []string
	for _, s := range r.Main().Standings {
		names = append(names, s.Strategy)
	}
	for _, strategy := range r.Strategies {
		if r.Main().Standing(strategy) == nil {
			names = append(names, strategy)
		}
	}
	return names
}
