package auto_test

import (
	"context"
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
