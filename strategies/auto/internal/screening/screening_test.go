package screening_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/ce"
)

// switches has 200, of which 12 gain and 18 lose. One more gains only beside the first that does.
func switches(seed uint64) (f *core.Function, optimum float64) {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(200)
	name := func(i int) string { return fmt.Sprint("s", order[i]) }
	f = &core.Function{}
	start := core.Point{Params: map[string]core.Value{}}
	for i := range order {
		f.Space.Params = append(f.Space.Params, core.Param{Name: fmt.Sprint("s", i), Range: &core.Range{Max: 1}})
		start.Params[name(i)] = core.Value{}
	}
	f.Space.Starts = []core.Point{start}
	f.Cost = func(_ context.Context, p core.Point) (float64, error) {
		cost := 1000 - 7*p.Params[name(0)].Int*p.Params[name(30)].Int
		for i := range int64(30) {
			if i < 12 {
				cost -= (i + 1) * p.Params[name(int(i))].Int
			} else {
				cost += 13 * i * p.Params[name(int(i))].Int
			}
		}
		return float64(cost), nil
	}
	return f, 1000 - 7 - 78
}

func TestScreeningFindsTheSwitchesThatMatterSoonerThanElimination(t *testing.T) {
	for seed := range uint64(5) {
		f, optimum := switches(seed)
		var needed []int
		for _, strategy := range []core.Strategy{auto.New(), &ce.Strategy{}} {
			result, byTarget := toy.Tune(t, f.Config(strategy, 900))
			best := result.Targets[0].Best
			on := 0
			for _, value := range best.Point.Params {
				on += int(value.Int)
			}
			if best.Objective != optimum || on != 13 {
				t.Fatalf("%T reaches %v with %d switches", strategy, best.Objective, on)
			}
			needed = append(needed, slices.IndexFunc(byTarget[result.Targets[0].Name], func(t core.Trial) bool { return t.Cost == optimum }))
		}
		if needed[0] >= needed[1] {
			t.Errorf("auto and ce need %v trials", needed)
		}
	}
}
