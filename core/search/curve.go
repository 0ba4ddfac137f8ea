package search

import (
	"math"
	"time"
)

// A Curve is one run of a comparison. With several targets, each entry is their
// sum after so many trials of each.
type Curve struct {
	Strategy string
	Seed     uint64
	// Costs holds the best after each trial, and +Inf before the first success.
	// A run that stops early has fewer than its budget.
	Costs []float64
	// Spent holds [Event.Spent] after each trial.
	Spent []time.Duration
}

func (c *Curve) addTrial(cost float64, spent time.Duration) {
	if len(c.Costs) > 0 {
		cost = min(cost, c.Costs[len(c.Costs)-1])
	}
	c.Costs = append(c.Costs, cost)
	c.Spent = append(c.Spent, spent)
}

// addTarget sums in the curve of another target. The shorter keeps its last entry.
func (c *Curve) addTarget(other *Curve) {
	if len(other.Costs) == 0 {
		other.addTrial(math.Inf(1), 0)
	}
	if len(c.Costs) == 0 {
		c.Costs = other.Costs
		c.Spent = other.Spent
		return
	}
	for len(c.Costs) < len(other.Costs) {
		c.addTrial(math.Inf(1), c.Spent[len(c.Spent)-1])
	}
	for i := range c.Costs {
		j := min(i, len(other.Costs)-1)
		c.Costs[i] += other.Costs[j]
		c.Spent[i] += other.Spent[j]
	}
}
