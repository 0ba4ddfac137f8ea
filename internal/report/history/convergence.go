package history

import (
	"fmt"
	"math"
	"strings"

	"github.com/attune/attune/internal/report/chart"
)

// maxDots is about the most trials that a chart shows beside its line.
const maxDots = 600

// A convergence holds the points of SVG shapes.
type convergence struct {
	chart.Frame
	Line, Dots string
	// Baseline has its height, if there is one.
	Baseline []float64
}

// Chart returns nil if no trial succeeded. The worst quarter, which would flatten the rest, may be beyond its frame.
func (t *target) Chart() *convergence {
	if len(t.sorted) == 0 {
		return nil
	}
	low := t.sorted[0]
	high := t.sorted[len(t.sorted)*3/4]
	if baseline := t.objective.Value(t.Baseline); !math.IsNaN(baseline) {
		high = max(baseline, min(high, baseline+math.Abs(baseline-low)))
		low = min(low, baseline)
	}
	pad := max((high-low)/20, 1e-3*math.Abs(low), 1e-12)
	a, b := t.objective.Value(low-pad), t.objective.Value(high+pad)
	c := &convergence{Frame: chart.Frame{
		XLabel: "trials",
		YLabel: t.objective.Expression,
		X:      chart.Scale{High: float64(len(t.costs))},
		Y:      chart.Scale{Low: min(a, b), High: max(a, b)},
	}}
	if !math.IsNaN(t.Baseline) {
		c.Baseline = []float64{c.PixelY(t.Baseline)}
	}
	var line, dots strings.Builder
	best := math.Inf(1)
	for i, cost := range t.costs {
		x, y := c.PixelX(float64(i+1)), c.PixelY(t.objective.Value(cost))
		if cost < best && math.IsInf(best, 1) {
			fmt.Fprintf(&line, "M%.1f %.1f", x, y)
		} else if cost < best {
			fmt.Fprintf(&line, "H%.1fV%.1f", x, y)
		}
		if !math.IsNaN(cost) {
			best = min(best, cost)
			if i%(1+len(t.costs)/maxDots) == 0 {
				fmt.Fprintf(&dots, "M%.0f %.0fh0", x, y)
			}
		}
	}
	c.Line = fmt.Sprintf("%sH%.0f", &line, c.PixelX(c.X.High))
	c.Dots = dots.String()
	return c
}
