package history

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/report/chart"
)

// A frontChart shows the trials and the front in two of the objectives. Each field holds the points of an SVG shape.
type frontChart struct {
	chart.Frame
	Trials, Front, Steps string
}

// FrontCharts returns one for each pair of objectives. Trials far behind the front are beyond its frame.
func (t *target) FrontCharts() (charts []frontChart) {
	if t.Front == nil {
		return nil
	}
	all := t.objective.All()
	for x := range all {
		for y := x + 1; y < len(all); y++ {
			frame := chart.Frame{XLabel: all[x].Expression, YLabel: all[y].Expression, X: t.spanOf(x), Y: t.spanOf(y)}
			charts = append(charts, t.frontChart(frame, x, y))
		}
	}
	return charts
}

// spanOf leaves room for half the front's span on the side of the worse trials.
func (t *target) spanOf(objective int) chart.Scale {
	var values []float64
	for _, p := range t.Front.Points {
		values = append(values, p.Objectives[objective])
	}
	low, high := slices.Min(values), slices.Max(values)
	span := max(high-low, 1e-2*math.Abs(low), 1e-12)
	if t.objective.All()[objective].Maximize {
		return chart.Scale{Low: low - span/2, High: high + span/20}
	}
	return chart.Scale{Low: low - span/20, High: high + span/2}
}

func (t *target) frontChart(frame chart.Frame, x, y int) frontChart {
	var trials, front, steps strings.Builder
	for i, values := range t.objectives {
		if i%(1+len(t.objectives)/maxDots) == 0 && frame.X.Low <= values[x] && values[x] <= frame.X.High {
			fmt.Fprintf(&trials, "M%.0f %.0fh0", frame.PixelX(values[x]), frame.PixelY(values[y]))
		}
	}
	for i, p := range t.Front.Points {
		left, top := frame.PixelX(p.Objectives[x]), frame.PixelY(p.Objectives[y])
		fmt.Fprintf(&front, "M%.1f %.1fh0", left, top)
		// Only with two objectives do the points lie on a line.
		if i == 0 {
			fmt.Fprintf(&steps, "M%.1f %.1f", left, top)
		} else if len(p.Objectives) == 2 {
			fmt.Fprintf(&steps, "H%.1fV%.1f", left, top)
		}
	}
	return frontChart{frame, trials.String(), front.String(), steps.String()}
}
