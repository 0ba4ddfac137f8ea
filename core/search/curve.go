package search

import (
	"math"
	"time"
)

// A Curve is one run of a comparison. With several targets, each entry is their
// sum after so many trials of each. The names of its fields are part of the store's format.
type Curve struct {
	Strategy string
	Seed     uint64
	// Costs holds, after each trial, that of the point which has looked best so far, and +Inf before the first
	// success. With noise it is measured apart from the search, and so may rise. A run that stops early
	// has fewer than its budget.
	Costs []float64
	// Spent holds [Event.Spent] after each trial.
	Spent []time.Duration
	// Seen is the cost that the search itself saw for the last of those points.
	Seen float64
}

// After returns the cost after so many trials, which are at least 1. A run that has stopped keeps its last.
func (c *Curve) After(trials int) float64 { return c.Costs[min(trials, len(c.Costs))-1] }

// Last returns the run's result.
func (c *Curve) Last() float64 { return c.Costs[len(c.Costs)-1] }

func (c *Curve) addTrial(cost float64, spent time.Duration) {
	c.Costs = append(c.Costs, cost)
	c.Spent = append(c.Spent, spent)
}

// addTarget sums in the curve of another target. The shorter keeps its last entry.
func (c *Curve) addTarget(other *Curve) {
	if len(other.Costs) == 0 {
		other.addTrial(math.Inf(1), 0)
	}
	c.Seen += other.Seen
	if len(c.Costs) == 0 {
		c.Costs = other.Costs
		c.Spent = other.Spent
		return
	}
	for len(c.Costs) < len(other.Costs) {
		c.addTrial(c.Last(), c.Spent[len(c.Spent)-1])
	}
	for i := range c.Costs {
		j := min(i, len(other.Costs)-1)
		c.Costs[i] += other.Costs[j]
		c.Spent[i] += other.Spent[j]
	}
}
