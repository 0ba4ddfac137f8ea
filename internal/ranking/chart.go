package ranking

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

// maxSteps is the most in a line, and shareSteps the number in one over all problems.
const (
	maxSteps   = 250
	shareSteps = 100
)

// A Chart is the course of each strategy's runs, for a page or a figure to draw.
type Chart struct {
	XLabel string    `json:"xLabel"`
	YLabel string    `json:"yLabel"`
	X      []float64 `json:"x"`
	Lines  []Line    `json:"lines"`
	// Goal is the best known value, and GoalLabel its name.
	Goal      Number `json:"goal"`
	GoalLabel string `json:"goalLabel"`
	// Focus shows the part in which the strategies differ, and Whole all of their lines.
	Focus Window `json:"focus"`
	Whole Window `json:"whole"`
}

// A Line has an estimate and its interval at each X.
type Line struct {
	Strategy string   `json:"strategy"`
	Middle   []Number `json:"middle"`
	Low      []Number `json:"low"`
	High     []Number `json:"high"`
}

// A Window is the part of a chart from 0 to Right, and from Bottom to Top.
type Window struct {
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
	Top    float64 `json:"top"`
}

func (l *Line) add(middle Number, interval Interval) {
	l.Middle = append(l.Middle, middle)
	l.Low = append(l.Low, interval[0])
	l.High = append(l.High, interval[1])
}

// Charts returns those of a table. That over the budget's own measure is the first.
func (r *Report) Charts(t *Table) []Chart {
	switch {
	case len(t.Standings) == 0:
		return nil
	case t.Problem == nil:
		return []Chart{r.overallChart(t)}
	}
	p := t.Problem
	steps := min(maxSteps, p.LongestRun())
	trials := make([]float64, steps)
	for i := range trials {
		trials[i] = float64((i + 1) * p.LongestRun() / steps)
	}
	charts := []Chart{t.problemChart("trials", trials, costAtTrial)}

	end := p.Budget.Time.Seconds()
	if end == 0 {
		end = t.longestMedianRun()
	}
	seconds := make([]float64, steps)
	for i := range seconds {
		seconds[i] = end * float64(i+1) / float64(steps)
	}
	charts = append(charts, t.problemChart("seconds", seconds, costAtTime))
	if p.Budget.Time > 0 {
		slices.Reverse(charts)
	}
	return charts
}

// longestMedianRun returns the seconds that the slowest strategy usually takes.
func (t *Table) longestMedianRun() float64 {
	longest := 1e-6
	for _, s := range t.Standings {
		duration := func(c search.Curve) float64 { return c.Spent[len(c.Spent)-1].Seconds() }
		longest = max(longest, stats.Median(mapSlice(t.Problem.CurvesOf(s.Strategy), duration)))
	}
	return longest
}

// A costFunc returns a run's result at a place.
type costFunc func(c search.Curve, place float64) float64

func (t *Table) problemChart(xLabel string, places []float64, costAt costFunc) Chart {
	p := t.Problem
	c := Chart{XLabel: xLabel, YLabel: p.Objective.Expression + ", median best", X: places, GoalLabel: "best known"}
	c.Goal = Number(p.Objective.Value(t.scale.optimum))
	if p.Baseline.IsWhole {
		c.GoalLabel = "optimum"
	}
	for _, s := range t.Standings {
		curves := p.CurvesOf(s.Strategy)
		line := Line{Strategy: s.Strategy}
		for _, place := range places {
			e := p.estimate(mapSlice(curves, func(c search.Curve) float64 { return costAt(c, place) }))
			line.add(e.Median, e.Interval)
		}
		c.Lines = append(c.Lines, line)
	}
	c.setWindows(p.Objective.Maximize)
	return c
}

// overallChart has the mean score at each share of the problems' scored budgets.
func (r *Report) overallChart(t *Table) Chart {
	c := Chart{XLabel: "% of the budget", YLabel: "mean score", Goal: 1, GoalLabel: "optimum"}
	for step := 1; step <= shareSteps; step++ {
		c.X = append(c.X, float64(100*step/shareSteps))
	}
	for _, s := range t.Standings {
		// byStep has each problem's mean over its runs.
		byStep := make([][]float64, shareSteps)
		for _, table := range r.ProblemTables() {
			curves := table.Problem.CurvesOf(s.Strategy)
			for i := range byStep {
				place := ((i+1)*table.scale.places - 1) / shareSteps
				scores := mapSlice(curves, func(c search.Curve) float64 { return table.scale.scoreAt(c, place) })
				byStep[i] = append(byStep[i], stat.Mean(scores, nil))
			}
		}
		line := Line{Strategy: s.Strategy}
		for _, scores := range byStep {
			line.add(Number(stat.Mean(scores, nil)), intervalOf(stats.MeanInterval(scores)))
		}
		c.Lines = append(c.Lines, line)
	}
	c.setWindows(true)
	// Random search has 0, which is what a score is read against.
	c.Focus.Bottom = min(c.Focus.Bottom, -c.Focus.Top/20)
	return c
}
