package strategies_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	_ "github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/conformance"
	"github.com/attune/attune/strategies/exhaustive"
)

func all() map[string]core.Strategy {
	whole := auto.New()
	whole.Parts = false
	all := map[string]core.Strategy{"auto without parts": whole}
	for _, d := range strategies.All() {
		all[d.Name] = d.New()
	}
	return all
}

func each(t *testing.T, test func(*testing.T, core.Strategy)) {
	for name, strategy := range all() {
		t.Run(name, func(t *testing.T) { test(t, strategy) })
	}
}

func TestConformance(t *testing.T) {
	each(t, func(t *testing.T, strategy core.Strategy) { conformance.Test(t, strategy) })
}

// The conformance suite's problems have no states and no parts; these have both.
func TestOnlyTheSeedDecidesTheTrials(t *testing.T) {
	each(t, func(t *testing.T, strategy core.Strategy) {
		points := func(seed uint64, workers int, noCache bool) (hashes []core.Hash) {
			config := new(toy.Compiler).Config(strategy, 300, workers)
			config.Seed, config.NoCache = seed, noCache
			result, trials := toy.Tune(t, config)
			for _, trial := range trials["one"] {
				hashes = append(hashes, trial.Point.Hash())
			}
			return append(hashes, core.HashOf(fmt.Sprint(result.Targets[0].Best.Point)))
		}
		want := points(1, 1, true)
		if len(want) != 301 || !slices.Equal(points(1, 4, false), want) {
			t.Errorf("the cache or the workers changed some of %d trials", len(want)-1)
		}
		if _, fixed := strategy.(exhaustive.Strategy); slices.Equal(points(2, 4, false), want) != fixed {
			t.Error("another seed should give other trials, except to exhaustive")
		}
	})
}

func TestSearchBeatsChance(t *testing.T) {
	for kind, config := range map[string]core.Config{"sequences": new(toy.Compiler).Config(nil, 300, 2), "parameters": toy.Bowl(6, 12).Config(nil, 150)} {
		var contestants []search.NamedStrategy
		for name, strategy := range all() {
			contestants = append(contestants, search.NamedStrategy{Name: name, Strategy: strategy})
		}
		compared, err := search.Compare(t.Context(), config, search.Plan{Strategies: contestants, Seeds: 8})
		if err != nil || len(compared.Faults) > 0 {
			t.Fatal(err, compared.Faults)
		}
		sums := map[string]float64{}
		for _, curve := range compared.Curves {
			sums[curve.Strategy] += slices.Min(curve.Costs)
		}
		for name, sum := range sums {
			if sum < sums["auto"] || sum >= sums["random"] && name != "random" && name != "exhaustive" && name != "permute" && name != "ce" {
				t.Errorf("on %s, %s should lie between auto and random: %v", kind, name, sums)
			}
		}
	}
}
