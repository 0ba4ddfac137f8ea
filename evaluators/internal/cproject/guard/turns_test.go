package guard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// The oracle is the algorithm of Floyd and Warshall.
func TestPositiveCyclesAreFound(t *testing.T) {
	const nodes = 6
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var edges []edge
		var weights [nodes][nodes]float64
		for i := range nodes * nodes {
			from, to := i/nodes, i%nodes
			weights[from][to] = math.Inf(-1)
			if rng.IntN(4) == 0 {
				excess := rng.Int64N(12) - 8
				edges = append(edges, edge{fmt.Sprint(from), fmt.Sprint(to), excess})
				weights[from][to] = float64(excess)
			}
		}
		want := false
		for i := range nodes * nodes * nodes {
			via, from, to := i/nodes/nodes, i/nodes%nodes, i%nodes
			weights[from][to] = max(weights[from][to], weights[from][via]+weights[via][to])
			want = want || from == to && weights[from][to] > 0
		}
		if cycle := findPositiveCycle(edges); (cycle != nil) != want {
			t.Fatalf("%v: got %v", edges, cycle)
		}
	}
}

func TestATurnThroughAPointerGrowsByATenthAtMost(t *testing.T) {
	functions := func(callee string, visit, walk int64) []*Function {
		return []*Function{
			{Name: "visit", Frame: visit, Parameters: 1, Calls: []symtab.Call{{Callee: "walk"}}},
			{Name: "walk", Frame: walk, Parameters: 2, Calls: []symtab.Call{{Callee: callee}}},
		}
	}
	pointer := symtab.Indirect(1)
	for _, c := range []struct {
		callee      string
		visit, walk int64
		isBroken    bool
	}{
		{pointer, 16, 80, false},
		{pointer, 24, 80, false},
		{pointer, 32, 80, true},
		{pointer, 32, 72, false},
		{"visit", 24, 80, true},
	} {
		b := &Baseline{Functions: functions(c.callee, 16, 80), Pointers: []string{"visit"}, BoundsTurns: true}
		Connect([]*Baseline{b})
		violations := b.Check(functions(c.callee, c.visit, c.walk))
		blamesVisit := func(v Violation) bool { return slices.Equal(v.Functions, []string{"visit"}) }
		if (violations != nil) != c.isBroken || c.isBroken && !slices.ContainsFunc(violations, blamesVisit) {
			t.Errorf("%+v: got %v", c, violations)
		}
	}
}
