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
		{Objective{"size / 2", false, ""}, 3.5, ""},
		{Objective{"size / baseline.size", true, ""}, -0.5, ""},
		{Objective{"max(size, 9) + (data > 0 ? 100 : 1)", false, ""}, 10, ""},
		{Objective{"size / data", false, ""}, 0, "is +Inf"},
		{Objective{"data / data", true, ""}, 0, "is NaN"},
		{Objective{"sise", false, ""}, 0, `objective.minimize: there is no metric "sise"; did you mean "size"?`},
		{Objective{"size / baseline.dta", true, ""}, 0, `objective.maximize: there is no metric "dta"; did you mean "data"?`},
		{Objective{"size +", false, ""}, 0, "unexpected token"},
		{Objective{"size > 3", false, ""}, 0, "expected float64"},
		{Objective{"size + now().Unix()", false, ""}, 0, `there is no function "now"`},
		{Objective{"sum(1..100000000)", false, ""}, 0, `there is no function "sum"`},
		{Objective{strings.Repeat("(", 5000), false, ""}, 0, "longer than the limit"},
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
