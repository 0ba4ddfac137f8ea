package ranking_test

import (
	"math"
	"testing"
	"time"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/ranking"
)

// The wanted figures are those of autotuning_methodology 1.1.0 for this table and these runs, as the mean of 30 calls.
func TestTheMethodologyAgreesWithItsAuthors(t *testing.T) {
	const rows = 997
	var table search.Population
	for i := range rows {
		cost := 1 + float64(i*i%rows)/100 + float64(i)/1000
		if i%19 == 1 {
			cost = math.Inf(1)
		}
		table.Costs = append(table.Costs, cost)
		table.Seconds = append(table.Seconds, 1+float64(i%7)/3)
	}
	// Each trial of a run is the best of so many rows.
	run := func(strategy string, looks, seed int) search.Curve {
		curve := search.Curve{Strategy: strategy}
		best, spent := math.Inf(1), 0.0
		for trial := range 120 {
			row := -1
			for look := range looks {
				other := (seed*131 + (trial*looks+look)*(seed+5)) % rows
				if row < 0 || table.Costs[other] < table.Costs[row] {
					row = other
				}
			}
			best = min(best, table.Costs[row])
			spent += table.Seconds[row]
			curve.Costs = append(curve.Costs, best)
			curve.Spent = append(curve.Spent, time.Duration(spent*1e9))
		}
		return curve
	}
	var p ranking.Problem
	for seed := range 100 {
		p.Curves = append(p.Curves, run("blind", 1, seed), run("keen", 3, seed))
	}

	scale, err := ranking.NewMethodologyScale(table, ranking.Cutoff{Start: 0.5, End: 0.95})
	if err != nil {
		t.Fatal(err)
	}
	got := scale.Score(&p, []string{"blind", "keen"})
	if got.Trials != [2]int{4, 157} || got.Seconds != [2]float64{8, 314} || math.Abs(got.Scores["blind"]-0.0265) > 0.01 || math.Abs(got.Scores["keen"]-0.651) > 0.01 {
		t.Errorf("got %+v", got)
	}
}
