package auto_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto"
)

const picky = 8

// pickyParts has functions of 100 bytes. After the phase "head", each loses 40 by a pair of phases of its own.
type pickyParts struct{ core.Evaluator }

func pairOf(part int) []string { return []string{fmt.Sprint("a", part), fmt.Sprint("b", part)} }

func (pickyParts) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	build := &core.Build{Metrics: core.Metrics{}, Trace: traceOf(nil, p.Sequence)}
	for i := range picky {
		name := fmt.Sprint("f", i)
		phases := slices.Concat(p.Sequence, p.Parts[name])
		lacks := func(phase string) bool { return !slices.Contains(phases, phase) }
		size := 60.0
		if slices.ContainsFunc(append(pairOf(i), "head"), lacks) {
			size = 100
		}
		trace := traceOf(append([]string{name}, p.Sequence...), p.Parts[name])
		build.Parts = append(build.Parts, core.PartBuild{Name: name, Trace: trace, Metrics: core.Metrics{"size": size}})
		build.Metrics["size"] += size
	}
	return build, nil
}

func TestEachPartGetsTheBestTailOfTheStarts(t *testing.T) {
	space := core.SpaceDef{MaxLength: 6, HasParts: true, Phases: []core.Phase{{Name: "head", WholeOnly: true}}}
	for i := range picky {
		pair := pairOf(i)
		space.Phases = append(space.Phases, core.Phase{Name: pair[0]}, core.Phase{Name: pair[1]})
		space.Starts = append(space.Starts, core.Point{Sequence: append([]string{"head"}, pair...)})
	}
	target := core.Target{Name: "t", Space: space, Baseline: core.Metrics{"size": 100 * picky}}
	result, err := core.Tune(t.Context(), core.Config{
		Workers:     []core.Evaluator{pickyParts{}},
		Description: &core.Description{Metrics: []string{"size"}, Targets: []core.Target{target}},
		Objective:   core.Objective{Expression: "size"},
		Strategy:    auto.New(),
		Budget:      picky + 6,
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Targets[0].Best.Objective; got != 60*picky {
		t.Errorf("got %v bytes", got)
	}
}
