package eval

import (
	"strings"
	"testing"
)

func TestObjectives(t *testing.T) {
	metrics, baseline := Metrics{"size": 7, "data": 0}, Metrics{"size": 14, "data": 0}
	for _, c := range []struct {
		Objective
		cost  float64
		fault string
	}{
		{Objective{Expression: "size / 2"}, 3.5, ""},
		{Objective{Expression: "size / baseline.size", Maximize: true}, -0.5, ""},
		{Objective{Expression: "max(size, 9) + (data > 0 ? 100 : 1)"}, 10, ""},
		{Objective{Expression: "size / data"}, 0, "is +Inf"},
		{Objective{Expression: "data / data", Maximize: true}, 0, "is NaN"},
		{Objective{Expression: "sise"}, 0, `objective.minimize: there is no metric "sise"; did you mean "size"?`},
		{Objective{Expression: "size / baseline.dta", Maximize: true}, 0, `objective.maximize: there is no metric "dta"; did you mean "data"?`},
		{Objective{Expression: "size +"}, 0, "unexpected token"},
		{Objective{Expression: "size > 3"}, 0, "expected float64"},
		{Objective{Expression: "size + now().Unix()"}, 0, `there is no function "now"`},
		{Objective{Expression: "sum(1..100000000)"}, 0, `there is no function "sum"`},
		{Objective{Expression: strings.Repeat("(", 5000)}, 0, "longer than the limit"},
	} {
		var cost float64
		s, err := NewScorer(c.Objective, &Description{Metrics: []string{"size", "data"}}, &Target{Baseline: baseline})
		if err == nil {
			var failure *Failure
			if cost, failure = s.Cost(metrics); failure != nil {
				err = failure
			}
		}
		if c.fault == "" && (err != nil || cost != c.cost) || c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) {
			t.Errorf("%.40s: got %v and %v, want %v and %q", c.Objective, cost, err, c.cost, c.fault)
		}
	}
}
