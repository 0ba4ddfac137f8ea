package search_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/hill"
	"github.com/attune/attune/strategies/random"
)

func TestCurvesAreThoseOfSingleRuns(t *testing.T) {
	contestants := []search.NamedStrategy{{Name: "hill", Strategy: hill.New()}, {Name: "random", Strategy: random.Strategy{}}}
	compared, err := search.Compare(t.Context(), new(toy.Compiler).Config(nil, 40, 3), search.Plan{Strategies: contestants, Seeds: 3})
	if err != nil || len(compared.Curves) != 6 {
		t.Fatal(compared, err)
	}
	for i, curve := range compared.Curves {
		config := new(toy.Compiler).Config(contestants[i%2].Strategy, 40, 1)
		config.Seed = curve.Seed
		_, trials := toy.Tune(t, config)
		for n, got := range curve.Costs {
			best := func(target string) float64 { return slices.MinFunc(trials[target][:n+1], core.ByCost).Cost }
			if want := best("one") + best("two"); got != want || len(curve.Costs) != 40 || !slices.IsSorted(curve.Spent) {
				t.Fatalf("%s, seed %d, trial %d: got %v, want %v", curve.Strategy, curve.Seed, n+1, got, want)
			}
		}
	}
}

func TestComparisonMeasuresEachPointOnce(t *testing.T) {
	var measured sync.Map
	f := toy.Bowl(2, 5)
	f.Cost = func(_ context.Context, p core.Point) (float64, error) {
		if _, again := measured.LoadOrStore(p.Hash(), true); again {
			return 0, errors.New("a point was measured twice")
		}
		return math.Sin(float64(p.Params["a"].Int)), nil
	}
	config := f.Config(nil, 20)
	config.Workers = slices.Repeat(config.Workers, 8)
	if _, err := search.Compare(t.Context(), config, search.Plan{Strategies: []search.NamedStrategy{{Name: "a", Strategy: random.Strategy{}}, {Name: "b", Strategy: random.Strategy{}}}, Seeds: 20}); err != nil {
		t.Error(err)
	}
}

func TestOthersFinishWhenAStrategyFails(t *testing.T) {
	compared, err := search.Compare(t.Context(), toy.Bowl(2, 9).Config(nil, 10), search.Plan{Seeds: 4, Strategies: []search.NamedStrategy{
		{Name: "broken", Strategy: toy.StrategyFunc(func(context.Context, core.Run) error { return errors.New("no idea") })},
		{Name: "astray", Strategy: toy.StrategyFunc(func(ctx context.Context, run core.Run) error { _, err := run.Evaluate(ctx, core.Point{}); return err })},
		{Name: "random", Strategy: random.Strategy{}},
	}})
	if err != nil || len(compared.Curves) != 4 || compared.Faults["broken"] == nil || !strings.Contains(compared.Faults["astray"].Error(), "outside the space") {
		t.Error(compared, err)
	}
}

func TestInterruptKeepsWholeSeeds(t *testing.T) {
	interrupt, searches := make(chan struct{}), 0
	config := toy.Bowl(2, 9).Config(nil, 10)
	config.Interrupt = interrupt
	third := toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		if searches++; searches == 3 {
			close(interrupt)
			<-ctx.Done()
		}
		return random.Strategy{}.Search(ctx, run)
	})
	compared, err := search.Compare(t.Context(), config, search.Plan{Strategies: []search.NamedStrategy{{Name: "a", Strategy: random.Strategy{}}, {Name: "b", Strategy: third}}, Seeds: 5})
	if err != nil || len(compared.Curves) != 4 {
		t.Error(compared, err)
	}
}
