package comparison

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/internal/report/chart"
)

// maxSteps is the most in a line.
const maxSteps = 200

// A plot shows the median best of each strategy, with its interval.
type plot struct {
	chart.Frame
	Series []series
	// Known is the height of the best known.
	Known float64
}

// A series holds the points of SVG shapes.
type series struct {
	Name       string
	Line, Band string
}

type step struct {
	x float64
	Estimate
}

// Charts returns convergence by trials and by time.
func (t *Table) Charts() []plot {
	if t.Problem == nil {
		return nil
	}
	byTrials := map[string][]step{}
	byTime := map[string][]step{}
	for _, name := range t.strategies() {
		curves := t.curvesOf(name)
		durations := mapCurves(curves, func(c search.Curve) float64 { return c.Spent[len(c.Spent)-1].Seconds() })
		end := stats.Median(durations)
		steps := min(maxSteps, t.longestRun())
		for n := 1; n <= steps; n++ {
			trials := n * t.longestRun() / steps
			seconds := end * float64(n) / float64(steps)
			afterTrials := mapCurves(curves, func(c search.Curve) float64 { return bestAfter(c, trials-1) })
			afterSeconds := mapCurves(curves, func(c search.Curve) float64 { return bestAtTime(c, seconds) })
			byTrials[name] = append(byTrials[name], step{float64(trials), t.estimate(afterTrials)})
			byTime[name] = append(byTime[name], step{seconds, t.estimate(afterSeconds)})
		}
	}
	y := t.verticalScale(byTrials)
	return []plot{t.draw(byTrials, "trials", y), t.draw(byTime, "seconds, with one worker and no stored trials", y)}
}

func bestAtTime(c search.Curve, seconds float64) float64 {
	done := sort.Search(len(c.Spent), func(i int) bool { return c.Spent[i] > time.Duration(seconds*1e9)+1 })
	if done == 0 {
		return math.Inf(1)
	}
	return c.Costs[done-1]
}

// verticalScale leaves out the first tenth of the run and the strategy that is
// furthest behind after it, whose costs would flatten all the rest.
func (t *Table) verticalScale(steps map[string][]step) chart.Scale {
	known, worst := t.costRange()
	var early []float64
	for _, line := range steps {
		early = append(early, min(worst, t.Objective.Value(float64(line[len(line)/10].Median))))
	}
	slices.Sort(early)
	top := early[max(len(early)-2, len(early)/2)]
	if top <= known {
		top = max(worst, known+0.01*math.Abs(known)+1e-9)
	}
	pad := (top - known) / 20
	a, b := t.Objective.Value(known-pad), t.Objective.Value(top+pad)
	return chart.Scale{Low: min(a, b), High: max(a, b)}
}

func (t *Table) draw(steps map[string][]step, xLabel string, y chart.Scale) plot {
	c := plot{Frame: chart.Frame{
		XLabel: xLabel,
		YLabel: "best " + t.Objective.Expression,
		X:      chart.Scale{High: 1e-6},
		Y:      y,
	}}
	for _, line := range steps {
		c.X.High = max(c.X.High, line[len(line)-1].x)
	}
	known, _ := t.costRange()
	c.Known = c.PixelY(t.Objective.Value(known))
	for _, name := range t.strategies() {
		stairs := func(value func(step) number) (points []string) {
			for i, s := range steps[name] {
				for _, corner := range steps[name][max(0, i-1) : i+1] {
					points = append(points, fmt.Sprintf("%.1f,%.1f", c.PixelX(s.x), c.PixelY(float64(value(corner)))))
				}
			}
			return slices.Compact(points)
		}
		back := stairs(func(s step) number { return s.Interval[1] })
		slices.Reverse(back)
		band := append(stairs(func(s step) number { return s.Interval[0] }), back...)
		line := stairs(func(s step) number { return s.Median })
		c.Series = append(c.Series, series{Name: name, Line: strings.Join(line, " "), Band: strings.Join(band, " ")})
	}
	return c
}
