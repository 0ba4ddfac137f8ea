// Package ga is the genetic algorithm of Kulkarni and others, "Fast and
// Efficient Searches for Effective Optimization Phase Sequences", on eaopt.
package ga

import (
	"context"
	"math"
	oldrand "math/rand"

	"github.com/MaxHalford/eaopt"

	"github.com/attune/attune/core"
)

// Strategy holds the options.
type Strategy struct {
	Population int `json:"population"`
	// Generations of 0 leaves the end to the budget.
	Generations int `json:"generations"`
	// Replaced is how many individuals give way to children in a generation.
	Replaced int `json:"replaced"`
	// The chance that one gene changes, in the better and the worse half.
	MutationUpper float64 `json:"mutation_upper"`
	MutationLower float64 `json:"mutation_lower"`
	// Length is that of the sequences. With 0, it is 1.25 times the number of
	// the baseline's phases that are active.
	Length int `json:"length"`
	// SeedBaseline puts those phases into the first generation.
	SeedBaseline bool `json:"seed_baseline"`
}

// New returns the paper's settings.
func New() *Strategy {
	return &Strategy{Population: 20, Replaced: 4, MutationUpper: 0.05, MutationLower: 0.10, SeedBaseline: true}
}

// Validate returns a [*core.SettingError] for an option that cannot work.
func (s *Strategy) Validate() error {
	wrong := func(option, message string) error { return &core.SettingError{Key: option, Message: message} }
	switch {
	case s.Population < 4 || s.Population > 100_000:
		return wrong("population", "must be from 4 to 100000")
	case s.Replaced < 0 || s.Replaced > s.Population/2:
		return wrong("replaced", "must be from 0 to half of the population")
	case s.Generations < 0:
		return wrong("generations", "must not be negative")
	case s.Length < 0:
		return wrong("length", "must not be negative")
	case s.MutationUpper < 0 || s.MutationUpper > 1:
		return wrong("mutation_upper", "must be from 0 to 1")
	case s.MutationLower < 0 || s.MutationLower > 1:
		return wrong("mutation_lower", "must be from 0 to 1")
	}
	return nil
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	m := &model{Strategy: s, run: run, evaluate: func(points []core.Point) ([]core.Trial, error) { return run.Evaluate(ctx, points...) }}
	first, err := m.firstGeneration()
	if err != nil {
		return err
	}
	// eaopt counts the generations after the first.
	later := uint(math.MaxUint)
	if s.Generations > 0 {
		later = uint(s.Generations - 1)
	}
	if later == 0 {
		return nil
	}
	ga, err := eaopt.GAConfig{
		NPops: 1, PopSize: uint(s.Population), NGenerations: later, HofSize: 1, Model: m,
		RNG: oldrand.New(oldrand.NewSource(run.Rand().Int64())),
	}.NewGA()
	if err != nil {
		return err
	}
	return ga.Minimize(func(*oldrand.Rand) eaopt.Genome {
		next := first[0]
		first = first[1:]
		return next
	})
}
