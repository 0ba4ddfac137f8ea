package figure

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/ranking"
)

const rowHeight = 13

// Ranking draws each strategy's mean score, with its interval.
func Ranking(r *ranking.Report, t *ranking.Table) Figure {
	if len(t.Standings) == 0 {
		return Figure{}
	}
	p := newPlot()
	p.X.Label.Text = "mean score, with its 95% interval (0 is random search, 1 the optimum)"
	p.X.Tick.Marker = roundTicks
	p.Y.Tick.Length = 0
	p.Y.Min, p.Y.Max = 0.4-float64(len(t.Standings)), 0.6
	grid := plotter.NewGrid()
	grid.Horizontal.Color = nil
	grid.Vertical.Color = lightGrey
	p.Add(grid)

	p.X.Min, p.X.Max = scoreRange(t.Standings)
	var names plot.ConstantTicks
	for row, s := range t.Standings {
		y := -float64(row)
		names = append(names, plot.Tick{Value: y, Label: shortName(s.Strategy) + " "})
		p.Add(drawScore(s, y, p.X.Min, lookOf(slices.Index(r.Strategies, s.Strategy))))
	}
	p.Y.Tick.Marker = names
	return Figure{vg.Length(len(t.Standings)+4) * rowHeight, p.Draw}
}

// scoreRange leaves out the scores that are so far behind that they would squeeze the others together.
func scoreRange(standings []*ranking.Standing) (low, high float64) {
	for i, s := range standings {
		if i > len(standings)/2 && float64(s.Score) < low-max(0.5, 2*(high-low)) {
			break
		}
		from, to := scoreEnds(s)
		low, high = min(low, from), max(high, to)
	}
	room := max(0.01, (high-low)/20)
	return low - room, high + room
}

func scoreEnds(s *ranking.Standing) (from, to float64) {
	if s.ScoreInterval[0].IsMissing() {
		return float64(s.Score), float64(s.Score)
	}
	return float64(s.ScoreInterval[0]), float64(s.ScoreInterval[1])
}

// drawScore writes one that lies beyond the left edge as a number.
func drawScore(s *ranking.Standing, y, left float64, l look) drawing {
	from, to := scoreEnds(s)
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		if float64(s.Score) < left {
			style := labelStyle()
			style.YAlign = draw.YCenter
			c.FillText(style, place(left, y), fmt.Sprintf("off the scale: %.2f (%.2f to %.2f)", float64(s.Score), from, to))
			return
		}
		solid := draw.LineStyle{Color: l.line.Color, Width: l.line.Width}
		c.StrokeLines(solid, c.ClipLinesX([]vg.Point{place(from, y), place(to, y)})...)
		c.DrawGlyph(l.marker, place(float64(s.Score), y))
	}
}

// CriticalDifference draws Demšar's diagram of mean ranks. Its bars join the strategies that the paired
// tests do not tell apart, as Benavoli and others advise, and Nemenyi's difference gives the scale.
func CriticalDifference(t *ranking.Table) Figure {
	sorted := t.ByMeanRank()
	if len(sorted) < 2 {
		return Figure{}
	}
	const (
		axisDepth   = 34
		groupHeight = 5
	)
	groups := t.Groups()
	labelDepth := axisDepth + vg.Length(len(groups)+3)*groupHeight
	leftCount := (len(sorted) + 1) / 2
	thin := draw.LineStyle{Color: black, Width: 0.6}
	thick := draw.LineStyle{Color: black, Width: 2.4}
	label := func(s *ranking.Standing) string {
		return fmt.Sprintf("%s (%.2f)", shortName(s.Strategy), float64(s.MeanRank))
	}
	var margin vg.Length
	for _, s := range sorted {
		margin = max(margin, labelStyle().Width(label(s))+12)
	}

	return Figure{labelDepth + vg.Length(leftCount+1)*rowHeight + padding, func(c draw.Canvas) {
		left, right := c.Min.X+margin, c.Max.X-margin
		// place takes a rank, and a depth below the top.
		place := func(rank ranking.Number, depth vg.Length) vg.Point {
			return vg.Point{X: left + (right-left)*vg.Length(rank-1)/vg.Length(len(sorted)-1), Y: c.Max.Y - depth}
		}
		write := func(at vg.Point, align draw.XAlignment, text string) {
			style := labelStyle()
			style.XAlign = align
			style.YAlign = draw.YCenter
			c.FillText(style, at, text)
		}

		last := ranking.Number(len(sorted))
		c.StrokeLines(thin, []vg.Point{place(1, axisDepth), place(last, axisDepth)})
		for rank := ranking.Number(1); rank <= last; rank++ {
			c.StrokeLines(thin, []vg.Point{place(rank, axisDepth), place(rank, axisDepth-4)})
			write(place(rank, axisDepth-10), draw.XCenter, fmt.Sprint(int(rank)))
		}
		if f := t.Friedman; f != nil {
			write(place(1, 8).Sub(vg.Point{X: 4}), draw.XRight, fmt.Sprintf("CD = %.2f", f.CriticalDifference))
			if end := ranking.Number(1 + f.CriticalDifference); end <= last {
				c.StrokeLines(thin, []vg.Point{place(1, 8), place(end, 8)},
					[]vg.Point{place(1, 5), place(1, 11)}, []vg.Point{place(end, 5), place(end, 11)})
			}
		}
		for i, s := range sorted {
			row, x, align := i, left-6, draw.XRight
			if i >= leftCount {
				row, x, align = len(sorted)-1-i, right+6, draw.XLeft
			}
			corner := place(s.MeanRank, labelDepth+vg.Length(row)*rowHeight)
			end := vg.Point{X: x, Y: corner.Y}
			c.StrokeLines(thin, []vg.Point{place(s.MeanRank, axisDepth), corner, end})
			write(end, align, " "+label(s)+" ")
		}
		write(vg.Point{X: c.Center().X, Y: c.Min.Y + fontSize/2}, draw.XCenter,
			"Mean ranks. A bar joins strategies that the paired tests, with Holm's correction, do not tell apart.")
		for i, group := range groups {
			depth := axisDepth + vg.Length(i+1)*groupHeight + 1
			overhang := vg.Point{X: 2}
			from := place(sorted[group[0]].MeanRank, depth).Sub(overhang)
			to := place(sorted[group[1]].MeanRank, depth).Add(overhang)
			c.StrokeLines(thick, []vg.Point{from, to})
		}
	}}
}
