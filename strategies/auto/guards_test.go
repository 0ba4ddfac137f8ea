package auto_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto"
)

// guarded has two functions of 100 bytes. The phase "bold" takes 30 off each, and breaks a
// guard in f unless that is mended, which costs 5. "lean" takes 10 off one function and uses
// up some slack, of which the two together have enough for only one.
type guarded struct {
	core.Evaluator
	mendable bool
}

func (g guarded) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	build := &core.Build{Metrics: core.Metrics{}}
	sizes, lean := map[string]float64{}, 0
	faulty := map[string]bool{}
	for _, name := range []string{"f", "g"} {
		has := func(phase string) bool { return slices.Contains(slices.Concat(p.Sequence, p.Parts[name]), phase) }
		sizes[name] = 100
		for phase, change := range map[string]float64{"bold": -30, "mend": 5, "lean": -10} {
			if has(phase) {
				sizes[name] += change
			}
		}
		if has("lean") {
			lean++
		}
		faulty[name] = name == "f" && has("bold") && (!has("mend") || !g.mendable)
	}
	build.Trace = traceOf(nil, p.Sequence)
	for _, name := range []string{"f", "g"} {
		part := core.PartBuild{Name: name, Trace: traceOf(append([]string{name}, p.Sequence...), p.Parts[name])}
		if faulty[name] || lean == 2 {
			build.Broken = "a guard is broken"
		} else {
			part.Metrics = core.Metrics{"size": sizes[name]}
		}
		build.Metrics["size"] += sizes[name]
		build.Parts = append(build.Parts, part)
	}
	return build, nil
}

// traceOf takes the set of phases so far for the state.
func traceOf(before, sequence []string) (trace core.Trace) {
	for n := range len(sequence) + 1 {
		trace = append(trace, core.HashOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, sequence[:n]))))...))
	}
	return trace
}

func TestPartsMendWhatTheWholeBreaks(t *testing.T) {
	space := core.SpaceDef{
		MaxLength: 6, HasParts: true,
		Phases: []core.Phase{{Name: "bold", WholeOnly: true}, {Name: "mend"}, {Name: "lean"}},
		Starts: []core.Point{{Sequence: []string{"bold"}}, {}},
	}
	// The best that keeps the guards, and the worst that has one "lean" and, if it can, "bold".
	for mendable, want := range map[bool][2]float64{true: {135, 140}, false: {190, 190}} {
		for seed := range uint64(5) {
			result, err := core.Tune(t.Context(), core.Config{
				Workers:     []core.Evaluator{guarded{mendable: mendable}},
				Description: &core.Description{Metrics: []string{"size"}, Targets: []core.Target{{Name: "t", Space: space, Baseline: core.Metrics{"size": 200}}}},
				Objective:   core.Objective{Expression: "size"}, Strategy: auto.New(), Seed: seed, Budget: 400,
			})
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Targets[0].Best.Objective; got < want[0] || got > want[1] {
				t.Errorf("mendable %v, seed %d: got %v bytes, want %v", mendable, seed, got, want)
			}
		}
	}
}

// trapped has two functions and some switches, each of which saves 10 bytes. The switch s0 breaks a guard in f,
// and g breaks one unless at least three are on. No sequence mends either.
type trapped struct{ core.Evaluator }

func (trapped) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	on := 0.0
	for _, value := range p.Params {
		on += float64(value.Int)
	}
	build := &core.Build{Trace: traceOf(nil, p.Sequence), Metrics: core.Metrics{"size": 200 - 10*on}}
	for i, isFaulty := range []bool{p.Params["s0"].Int == 1, on < 3} {
		name := []string{"f", "g"}[i]
		part := core.PartBuild{Name: name, Trace: traceOf(append([]string{name}, p.Sequence...), p.Parts[name])}
		if isFaulty {
			build.Broken = "a guard is broken"
		} else {
			part.Metrics = core.Metrics{"size": 100 - 5*on}
		}
		build.Parts = append(build.Parts, part)
	}
	return build, nil
}

func TestARepairTakesBackOnlyTheParameterAtFault(t *testing.T) {
	off, on := map[string]core.Value{}, map[string]core.Value{}
	space := core.SpaceDef{MaxLength: 4, HasParts: true, Phases: []core.Phase{{Name: "whole", WholeOnly: true}, {Name: "a"}, {Name: "b"}}}
	for i := range 8 {
		name := fmt.Sprint("s", i)
		off[name], on[name] = core.Value{}, core.Value{Int: 1}
		space.Params = append(space.Params, core.Param{Name: name, Values: []core.Value{off[name], on[name]}})
	}
	space.Starts = []core.Point{
		{Params: off}, {Sequence: []string{"whole", "a"}, Params: on}, {Sequence: []string{"whole", "b"}, Params: on},
	}
	result, err := core.Tune(t.Context(), core.Config{
		Workers:     []core.Evaluator{trapped{}},
		Description: &core.Description{Metrics: []string{"size"}, Targets: []core.Target{{Name: "t", Space: space, Baseline: core.Metrics{"size": 200}}}},
		Objective:   core.Objective{Expression: "size"}, Strategy: auto.New(), Seed: 1, Budget: 80,
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Targets[0].Best.Objective; got != 130 {
		t.Errorf("got %v bytes, want 130", got)
	}
}
