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
	Population         int     `json:"population" min:"4" max:"100000" doc:"Individuals in a generation."`
	Generations        int     `json:"generations" min:"0" max:"1000000000" doc:"When to stop; 0 leaves it to the budget."`
	Replaced           *int    `json:"replaced" min:"0" max:"50000" doc:"Individuals of the worse half that children of the better half replace. Unset, it is 4 on sequences and half of the population on parameters."`
	MutationUpper      float64 `json:"mutation_upper" min:"0" max:"1" doc:"A gene's chance to change in the better half."`
	MutationLower      float64 `json:"mutation_lower" min:"0" max:"1" doc:"A gene's chance to change in the worse half."`
	Length             int     `json:"length" min:"0" max:"100000" doc:"Phases in a sequence; 0 is 1.25 times the start's active phases."`
	SeedBaseline       bool    `json:"seed_baseline" doc:"Put the starting points into the first generation."`
	ProhibitImpossible bool    `json:"prohibit_impossible" doc:"Draw no phase that can never be active on the target."`
	ProhibitDormant    bool    `json:"prohibit_dormant" doc:"Replace a phase that the run has seen dormant in the same state."`
	ProhibitUnenabled  bool    `json:"prohibit_unenabled" doc:"Replace a phase that nothing has enabled since it last ran, by the evaluator's table."`
	Guided             bool    `json:"guided" doc:"Draw a phase by how often the run has seen it active after the one before."`
	Stale              int     `json:"stale" min:"0" max:"1000000000" doc:"Stop after so many generations without a gain; 0 never does."`
}

// New returns the paper's settings.
func New() *Strategy {
	return &Strategy{
		Population:         20,
		MutationUpper:      0.05,
		MutationLower:      0.10,
		SeedBaseline:       true,
		ProhibitImpossible: true,
		ProhibitDormant:    true,
		ProhibitUnenabled:  true,
	}
}

// Validate returns a [*core.SettingError] for options that cannot work together.
func (s *Strategy) Validate() error {
	if s.Replaced != nil && *s.Replaced > s.Population/2 {
		return &core.SettingError{Key: "replaced", Message: "must be at most half of the population"}
	}
	return nil
}

// replaced is the paper's number on sequences. A few parameters need more
// children: at the paper's rates, most of them would never mutate.
func (s *Strategy) replaced(space *core.Space) int {
	switch {
	case s.Replaced != nil:
		return *s.Replaced
	case space.MaxLength == 0:
		return s.Population / 2
	}
	return min(4, s.Population/2)
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	m := &model{Strategy: s, run: run, filter: newPhaseFilter(s, run)}
	m.evaluate = func(points []core.Point) ([]core.Trial, error) { return run.Evaluate(ctx, points...) }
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
		EarlyStop: func(*eaopt.GA) bool { return s.Stale > 0 && m.stale >= s.Stale },
		RNG:       oldrand.New(oldrand.NewSource(run.Rand().Int64())),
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
