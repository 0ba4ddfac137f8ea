package auto_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto"
)

const manyFunctions = 100

// decided has functions of 100 bytes, each with a decision that saves 10 in the even ones and costs 20 in the others.
type decided struct{ core.Evaluator }

func (decided) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	build := &core.Build{Metrics: core.Metrics{}, Trace: traceOf(nil, p.Sequence)}
	for i := range manyFunctions {
		name, size, state := fmt.Sprint("f", i), 100.0, "as it was"
		if slices.Contains(p.Sequence, "flip:"+name) {
			size += float64(30*(i%2) - 10)
			state = "flipped"
		}
		trace := traceOf([]string{name, state}, p.Parts[name])
		build.Parts = append(build.Parts, core.PartBuild{Name: name, Trace: trace, Metrics: core.Metrics{"size": size}})
		build.Metrics["size"] += size
	}
	return build, nil
}

func tune(t *testing.T, evaluator core.Evaluator, space core.SpaceDef, strategy core.Strategy, budget int) *core.Score {
	result, err := core.Tune(t.Context(), core.Config{
		Workers:     []core.Evaluator{evaluator},
		Description: &core.Description{Metrics: []string{"size"}, Targets: []core.Target{{Name: "t", Space: space}}},
		Objective:   core.Objective{Expression: "size"},
		Strategy:    strategy,
		Budget:      budget,
	})
	if err != nil {
		t.Fatal(err)
	}
	return result.Targets[0].Best
}

func TestManyDecisionsAreCreditedInOneTrial(t *testing.T) {
	space := core.SpaceDef{
		MaxLength: 4, HasParts: true,
		Phases: []core.Phase{{Name: "head", WholeOnly: true}, {Name: "a"}, {Name: "b"}},
		Starts: []core.Point{{Sequence: []string{"head", "a"}}, {Sequence: []string{"head", "b"}}},
	}
	for i := range manyFunctions {
		name := fmt.Sprint("f", i)
		space.Phases = append(space.Phases, core.Phase{Name: "flip:" + name, WholeOnly: true, Part: name})
		space.Decisions = append(space.Decisions, core.Decision{Phase: "flip:" + name, Parts: []string{name}})
	}
	if got := tune(t, decided{}, space, auto.New(), 20).Objective; got != 95*manyFunctions {
		t.Errorf("got %v bytes", got)
	}
}

// rivals has one function, and two decisions that together break a guard. The one that saves more pays only
// after a third, and so the lesser comes first.
type rivals struct{ core.Evaluator }

func (rivals) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	has := func(phase string) bool { return slices.Contains(p.Sequence, phase) }
	size := 100.0
	if has("lesser") {
		size -= 10
	}
	if has("enabler") {
		size -= 5
	}
	if has("greater") && has("enabler") {
		size -= 40
	}
	part := core.PartBuild{Name: "f", Trace: traceOf(p.Sequence, p.Parts["f"]), Metrics: core.Metrics{"size": size}}
	build := &core.Build{Metrics: part.Metrics, Trace: traceOf(nil, p.Sequence)}
	if has("lesser") && has("greater") {
		part.Metrics = nil
		build.Broken = "the stack grows"
	}
	build.Parts = []core.PartBuild{part}
	return build, nil
}

func TestADecisionIsTakenBackForABetterOne(t *testing.T) {
	space := core.SpaceDef{
		MaxLength: 4, HasParts: true,
		Phases: []core.Phase{{Name: "head", WholeOnly: true}, {Name: "a"}, {Name: "b"}},
		Starts: []core.Point{{Sequence: []string{"head", "a"}}, {Sequence: []string{"head", "b"}}},
	}
	for _, name := range []string{"lesser", "enabler", "greater"} {
		space.Phases = append(space.Phases, core.Phase{Name: name, WholeOnly: true, Part: "f"})
		space.Decisions = append(space.Decisions, core.Decision{Phase: name, Parts: []string{"f"}})
	}
	if got := tune(t, rivals{}, space, auto.New(), 200).Objective; got != 55 {
		t.Errorf("got %v bytes", got)
	}
}

// rugged gives every sequence of every part a size of its own.
type rugged struct{ core.Evaluator }

func (rugged) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	trace := func(before, sequence []string) (trace core.Trace) {
		for n := range len(sequence) + 1 {
			trace = append(trace, core.HashOf(slices.Concat(before, sequence[:n])...))
		}
		return trace
	}
	build := &core.Build{Metrics: core.Metrics{}, Trace: trace(nil, p.Sequence)}
	for _, name := range []string{"f", "g", "h"} {
		part := core.PartBuild{Name: name, Trace: trace(append([]string{name}, p.Sequence...), p.Parts[name])}
		part.Metrics = core.Metrics{"size": 1000 + float64(part.Trace.End()[0])}
		build.Metrics["size"] += part.Metrics["size"]
		build.Parts = append(build.Parts, part)
	}
	return build, nil
}

// waveCounter counts the turns that 64 workers would need for a strategy's trials.
type waveCounter struct {
	core.Run
	inner core.Strategy
	waves int
}

func (w *waveCounter) Search(ctx context.Context, run core.Run) error {
	w.Run = run
	return w.inner.Search(ctx, w)
}

func (w *waveCounter) Evaluate(ctx context.Context, points ...core.Point) ([]core.Trial, error) {
	before := w.Remaining()
	trials, err := w.Run.Evaluate(ctx, points...)
	w.waves += (before - w.Remaining() + 63) / 64
	return trials, err
}

func TestBatchesKeepManyWorkersBusy(t *testing.T) {
	const budget = 3000
	for _, hasParts := range []bool{true, false} {
		space := core.SpaceDef{MaxLength: 20, HasParts: hasParts, Starts: []core.Point{{Sequence: []string{"p0", "p1", "p2"}}}}
		for i := range 30 {
			space.Phases = append(space.Phases, core.Phase{Name: fmt.Sprint("p", i), WholeOnly: i%10 == 0})
		}
		counter := &waveCounter{inner: auto.New()}
		tune(t, rugged{}, space, counter, budget)
		if speedUp := budget / counter.waves; speedUp < 32 {
			t.Errorf("with parts %v: %d trials take %d turns", hasParts, budget, counter.waves)
		}
	}
}

// profiled learns only by running that f takes 1000 cycles, which "unroll" halves, and that g never runs.
type profiled struct{ core.Evaluator }

func (profiled) Build(_ context.Context, request core.Request) (*core.Build, error) {
	p := request.Point
	build := &core.Build{Trace: traceOf(nil, p.Sequence)}
	for _, name := range []string{"f", "g"} {
		build.Parts = append(build.Parts, core.PartBuild{Name: name, Trace: traceOf([]string{name}, p.Parts[name])})
	}
	return build, nil
}

func (profiled) Measure(_ context.Context, request core.Request) (core.Metrics, error) {
	cycles := 1000.0
	if slices.Contains(request.Point.Parts["f"], "unroll") {
		cycles /= 2
	}
	return core.Metrics{"cycles": cycles + 7, core.PartMetric("cycles", "f"): cycles}, nil
}

func TestAProfileSaysWhichPartsToSearch(t *testing.T) {
	space := core.SpaceDef{MaxLength: 3, HasParts: true, Phases: []core.Phase{{Name: "unroll"}, {Name: "a"}, {Name: "b"}}}
	forG := map[string]bool{}
	result, err := core.Tune(t.Context(), core.Config{
		Workers:     []core.Evaluator{profiled{}},
		Description: &core.Description{Metrics: []string{"cycles"}, Runs: true, Targets: []core.Target{{Name: "t", Space: space}}},
		Objective:   core.Objective{Expression: "cycles"},
		Strategy:    auto.New(),
		Budget:      100,
		Observe: func(e core.Event) {
			// Whether a part runs is known only after a trial with sequences for the parts.
			if e.Trial != nil && e.Trials > 70 {
				forG[fmt.Sprint(e.Trial.Point.Parts["g"])] = true
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if best := result.Targets[0].Best; best.Objective != 507 || len(best.Metrics) != 1 || len(forG) > 1 {
		t.Errorf("got %+v, after %d sequences for g", best, len(forG))
	}
}
