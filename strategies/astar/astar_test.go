package astar_test

import (
	"context"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/astar"
	"github.com/attune/attune/strategies/exhaustive"
)

// modelled charges a toll for each step down the tree, and estimates a node by
// the tolls so far. None is negative, so the estimate is admissible.
type modelled struct {
	core.Function
	salt string
}

func (m *modelled) tolls(node core.Point) (sum float64) {
	path := m.salt
	pay := func(step string) {
		path += " " + step
		sum += float64(core.HashOf(path)[0])
	}
	for _, param := range m.Space.Params {
		if value, decided := node.Params[param.Name]; decided {
			pay(value.String())
		}
	}
	for _, phase := range node.Sequence {
		pay(phase)
	}
	return sum
}

func (m *modelled) Estimate(_ context.Context, node core.Request) (core.Metrics, error) {
	return core.Metrics{"value": m.tolls(node.Point)}, nil
}

func TestAdmissibleEstimateFindsTheOptimumSooner(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		m := &modelled{salt: rapid.String().Draw(r, "salt")}
		if rapid.Bool().Draw(r, "sequences") {
			m.Space = core.SpaceDef{Phases: []core.Phase{{Name: "a"}, {Name: "b"}, {Name: "c"}}, MaxLength: 4}
		} else {
			m.Space = toy.Bowl(3, 7).Space
			m.Space.Constraints = []string{rapid.SampledFrom([]string{"a > 0", "a * b <= 20", "a + b + c != 9"}).Draw(r, "constraint")}
		}
		// Short sequences pay more at the end, or the empty one would always win.
		m.Cost = func(_ context.Context, p core.Point) (float64, error) {
			return m.tolls(p) + 100*math.Abs(float64(len(p.Sequence)-min(2, m.Space.MaxLength))), nil
		}
		search := func(strategy core.Strategy) core.TargetResult {
			config := m.Config(strategy, 0)
			config.Workers, config.Description.Estimates = []core.Evaluator{m}, true
			result, _ := toy.Tune(t, config)
			return result.Targets[0]
		}
		all, guided := search(exhaustive.Strategy{}), search(astar.New())
		if guided.Best.Objective != all.Best.Objective || guided.Trials >= all.Trials || guided.Stop != core.StopConverged {
			r.Fatalf("astar found %v in %d trials (%s), and exhaustive %v in %d", guided.Best.Objective, guided.Trials, guided.Stop, all.Best.Objective, all.Trials)
		}
	})
}
