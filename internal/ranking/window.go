package ranking

import (
	"math"
	"slices"

	"github.com/attune/attune/core/stats"
)

// The focus reaches to where the middle strategy is after a tenth of its width. It grows by these
// factors at most, to take in another strategy at that place, and at its end.
const (
	earlyStretch = 1.5
	finalStretch = 2
)

// setWindows leaves out of the focus the end in which no line moves, the bad start that all
// share, a strategy that stays far behind, and a goal that none comes near.
func (c *Chart) setWindows(isMoreBetter bool) {
	sign := 1.0
	if isMoreBetter {
		sign = -1
	}
	last := min(len(c.X)-1, c.lastMove()*5/4+1)
	var all, early, final []float64
	for _, line := range c.Lines {
		costs := mapSlice(line.Middle, func(n Number) float64 { return sign * float64(n) })
		all = append(all, finiteOnly(costs)...)
		early = append(early, costs[last/10])
		final = append(final, costs[last])
	}
	if len(all) == 0 {
		c.Whole = newWindow(c.X[len(c.X)-1], 0, 1)
		c.Focus = c.Whole
		return
	}
	goal := sign * float64(c.Goal)
	best, worst := slices.Min(all), slices.Max(all)
	c.Whole = newWindow(c.X[len(c.X)-1], sign*min(best, goal), sign*worst)

	top := stats.Median(early)
	if !(best < top && top < worst) {
		top = worst
	}
	span := top - best
	for i := range c.Lines {
		if early[i] <= best+earlyStretch*span {
			top = max(top, early[i])
		}
		if final[i] <= best+finalStretch*span {
			top = max(top, final[i])
		}
	}
	// The intervals at the end belong in it, as far as they leave the lines half of the height.
	room := (top - best) / 2
	low, high := best, top
	for i, line := range c.Lines {
		for _, end := range finiteOnly([]float64{sign * float64(line.Low[last]), sign * float64(line.High[last])}) {
			if final[i] <= top {
				low = min(low, max(end, best-room))
				high = max(high, min(end, top+room))
			}
		}
	}
	best, top = low, high
	if best-goal <= (top-best)/3 {
		best = min(best, goal)
	}
	c.Focus = newWindow(c.X[last], sign*best, sign*top)
}

// newWindow leaves some room beyond two values.
func newWindow(right, a, b float64) Window {
	room := math.Abs(a-b) / 20
	if room == 0 {
		room = math.Abs(a)/100 + 1e-9
	}
	return Window{Right: right, Bottom: min(a, b) - room, Top: max(a, b) + room}
}

// lastMove returns the last step at which any line changes.
func (c *Chart) lastMove() int {
	for i := len(c.X) - 1; i > 0; i-- {
		if slices.ContainsFunc(c.Lines, func(l Line) bool { return l.Middle[i] != l.Middle[i-1] }) {
			return i
		}
	}
	return len(c.X) - 1
}
