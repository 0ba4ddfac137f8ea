package comparison

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/stats"
)

// The size of a chart's frame, as page.html has it, and the most steps in a line.
const (
	frameWidth, frameHeight = 480, 280
	maxSteps                = 200
)

// A chart shows the median best of each strategy, with its interval.
type chart struct {
	XLabel, YLabel string
	XTicks, YTicks []tick
	Series         []series
	// Known is the height of the best known.
	Known float64
}

type tick struct {
	At    float64
	Label string
}

// A series holds the points of SVG shapes.
type series struct {
	Name       string
	Line, Band string
}

type step struct {
	x float64
	Spread
}

// Charts returns convergence by trials and by time.
func (t *Table) Charts() []chart {
	if t.Problem == nil {
		return nil
	}
	byTrials, byTime := map[string][]step{}, map[string][]step{}
	for _, name := range t.strategies() {
		curves := t.of(name)
		end := stats.Median(each(curves, func(c core.Curve) float64 { return c.Spent[len(c.Spent)-1].Seconds() }))
		steps := min(maxSteps, t.trials())
		for n := 1; n <= steps; n++ {
			trials, seconds := n*t.trials()/steps, end*float64(n)/float64(steps)
			byTrials[name] = append(byTrials[name], step{float64(trials), t.spread(each(curves, func(c core.Curve) float64 { return after(c, trials-1) }))})
			byTime[name] = append(byTime[name], step{seconds, t.spread(each(curves, func(c core.Curve) float64 { return bestAt(c, seconds) }))})
		}
	}
	y := t.verticalScale(byTrials)
	return []chart{t.draw(byTrials, "trials", y), t.draw(byTime, "seconds, with one worker and no stored trials", y)}
}

func bestAt(c core.Curve, seconds float64) float64 {
	done := sort.Search(len(c.Spent), func(i int) bool { return c.Spent[i] > time.Duration(seconds*1e9)+1 })
	if done == 0 {
		return math.Inf(1)
	}
	return c.Costs[done-1]
}

// verticalScale leaves out the first tenth of the run and the strategy that is
// furthest behind after it, whose costs would flatten all the rest.
func (t *Table) verticalScale(steps map[string][]step) scale {
	known, worst := t.best()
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
	return scale{min(a, b), max(a, b)}
}

func (t *Table) draw(steps map[string][]step, xLabel string, y scale) chart {
	x := scale{0, 1e-6}
	for _, line := range steps {
		x.high = max(x.high, line[len(line)-1].x)
	}
	// What is beyond the frame is clipped, and need only stay beyond it.
	height := func(value number) float64 { return frameHeight * (1 - max(-1, min(2, y.share(float64(value))))) }
	known, _ := t.best()
	c := chart{XLabel: xLabel, YLabel: t.Objective.Expression, Known: height(number(t.Objective.Value(known)))}
	for _, value := range x.ticks() {
		c.XTicks = append(c.XTicks, tick{frameWidth * x.share(value), number(value).String()})
	}
	for _, value := range y.ticks() {
		c.YTicks = append(c.YTicks, tick{height(number(value)), number(value).String()})
	}
	for _, name := range t.strategies() {
		stairs := func(value func(step) number) (points []string) {
			for i, s := range steps[name] {
				for _, corner := range steps[name][max(0, i-1) : i+1] {
					points = append(points, fmt.Sprintf("%.1f,%.1f", frameWidth*x.share(s.x), height(value(corner))))
				}
			}
			return slices.Compact(points)
		}
		back := stairs(func(s step) number { return s.Interval[1] })
		slices.Reverse(back)
		band := append(stairs(func(s step) number { return s.Interval[0] }), back...)
		c.Series = append(c.Series, series{name, strings.Join(stairs(func(s step) number { return s.Median }), " "), strings.Join(band, " ")})
	}
	return c
}

type scale struct{ low, high float64 }

func (s scale) share(value float64) float64 { return (value - s.low) / (s.high - s.low) }

// ticks returns up to eight round values.
func (s scale) ticks() (values []float64) {
	rough := (s.high - s.low) / 7
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 5, 10}
	stride := unit * factors[min(sort.SearchFloat64s(factors, rough/unit), 3)]
	for n := math.Ceil(s.low / stride); n*stride <= s.high && len(values) < 8; n++ {
		values = append(values, n*stride+0)
	}
	return values
}
