package comparison

import (
	"github.com/attune/attune/core/search"
)

// A run is one strategy on one problem with one seed, as JSON and CSV show it.
type run struct {
	Problem  string    `json:"problem"`
	Strategy string    `json:"strategy"`
	Seed     int64     `json:"seed"`
	Score    number    `json:"score"`
	Curve    []number  `json:"curve"`
	Seconds  []float64 `json:"seconds"`
}

func (r *Report) runs() (runs []run) {
	for _, t := range r.Tables {
		if t.Problem == nil {
			continue
		}
		score := t.scorer()
		for _, name := range t.strategies() {
			runs = append(runs, mapCurves(t.curvesOf(name), func(c search.Curve) run {
				one := run{Problem: t.Name, Strategy: name, Seed: int64(c.Seed), Score: number(score(c))}
				for i, cost := range c.Costs {
					one.Curve = append(one.Curve, number(t.Objective.Value(cost)))
					one.Seconds = append(one.Seconds, float64(c.Spent[i].Microseconds())/1e6)
				}
				return one
			})...)
		}
	}
	return runs
}
