package figure

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/ranking"
)

const markersPerLine = 4

// Convergence draws a line for each strategy, with its interval at each marker.
func Convergence(r *ranking.Report, t *ranking.Table) Figure {
	charts := r.Charts(t)
	if len(charts) == 0 {
		return Figure{}
	}
	chart := charts[0]
	p := newPlot()
	p.X.Label.Text = chart.XLabel
	p.Y.Label.Text = chart.YLabel
	p.X.Tick.Marker = roundTicks
	p.Y.Tick.Marker = roundTicks
	p.X.Min, p.X.Max = 0, chart.Focus.Right
	p.Y.Min, p.Y.Max = chart.Focus.Bottom, chart.Focus.Top
	p.X.Padding = 0
	p.Y.Padding = 0
	grid := plotter.NewGrid()
	grid.Vertical.Color = nil
	grid.Horizontal.Color = lightGrey
	p.Add(grid)

	legend := plot.NewLegend()
	legend.TextStyle = labelStyle()
	legend.Top = true
	legend.Left = true
	legend.Padding = 2
	legend.ThumbnailWidth = 26
	for i, line := range chart.Lines {
		l := lookOf(slices.Index(r.Strategies, line.Strategy))
		p.Add(drawLine(chart, i, l))
		name := shortName(line.Strategy)
		if !slices.ContainsFunc(line.Middle, func(y ranking.Number) bool { return shows(chart, y) }) {
			name += " (off the scale)"
		}
		legend.Add(name, l)
	}
	if shows(chart, chart.Goal) {
		goal := plotter.NewFunction(func(float64) float64 { return float64(chart.Goal) })
		goal.LineStyle = draw.LineStyle{Color: grey, Width: 0.6, Dashes: []vg.Length{0.6, 1.6}}
		p.Add(goal)
		legend.Add(chart.GoalLabel, goal)
	}

	legend.Add("bars: intervals")

	const gap = 10
	height := max(3*vg.Inch, vg.Length(len(chart.Lines)+3)*(fontSize+4))
	return Figure{height, func(c draw.Canvas) {
		legendWidth := legend.Rectangle(c).Size().X
		p.Draw(draw.Crop(c, 0, -legendWidth-gap, 0, 0))
		legend.Draw(draw.Crop(c, c.Size().X-legendWidth, 0, 0, 0))
	}}
}

func shows(chart ranking.Chart, y ranking.Number) bool {
	return chart.Focus.Bottom <= float64(y) && float64(y) <= chart.Focus.Top
}

func drawLine(chart ranking.Chart, index int, l look) drawing {
	line := chart.Lines[index]
	last := slices.Index(chart.X, chart.Focus.Right)
	// What is beyond the frame is clipped, and need only stay beyond it.
	span := chart.Focus.Top - chart.Focus.Bottom
	near := func(y ranking.Number) float64 {
		return max(chart.Focus.Bottom-span, min(chart.Focus.Top+span, float64(y)))
	}
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		var corners []vg.Point
		for i, y := range line.Middle[:last+1] {
			next := min(i+1, last)
			if i == 0 || y != line.Middle[i-1] {
				corners = append(corners, place(chart.X[i], near(y)))
			}
			if next == i || y != line.Middle[next] {
				corners = append(corners, place(chart.X[next], near(y)))
			}
		}
		c.StrokeLines(l.line, c.ClipLinesY(corners)...)

		// The markers of the lines take turns, so that their intervals do not hide each other.
		offset := (float64(index) + 0.5) / float64(len(chart.Lines))
		for n := range markersPerLine {
			i := int((float64(n) + offset) / markersPerLine * float64(last+1))
			if shows(chart, line.Middle[i]) {
				interval := []vg.Point{place(chart.X[i], near(line.Low[i])), place(chart.X[i], near(line.High[i]))}
				c.StrokeLines(l.thinLine(), c.ClipLinesY(interval)...)
				drawCaps(c, l, interval)
				c.DrawGlyph(l.marker, place(chart.X[i], float64(line.Middle[i])))
			}
		}
	}
}

// drawCaps marks the ends of an interval that lie within the frame.
func drawCaps(c draw.Canvas, l look, ends []vg.Point) {
	const halfWidth = 1.5
	for _, end := range ends {
		if c.ContainsY(end.Y) {
			c.StrokeLine2(l.thinLine(), end.X-halfWidth, end.Y, end.X+halfWidth, end.Y)
		}
	}
}
