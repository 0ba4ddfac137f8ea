package loopnest_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/loopnest"
	"github.com/attune/attune/internal/need"
)

func open(t *testing.T, keys string) (core.Evaluator, *core.Space, core.Target) {
	t.Helper()
	problem, err := problem.Parse("", []byte("objective.minimize = 'seconds'\n[evaluator]\nuse = 'loopnest'\nnest = 'matmul'\nsizes = { M = 60, N = 60, K = 60 }\n"+keys))
	if err != nil {
		t.Fatal(err)
	}
	problem.Setup.Scratch = t.TempDir()
	e, err := loopnest.Open(t.Context(), problem.Setup, nil)
	if err != nil {
		t.Fatal(err)
	}
	description, err := e.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	space, err := core.NewSpace(description.Targets[0].Space)
	if err != nil {
		t.Fatal(err)
	}
	return e, space, description.Targets[0]
}

func TestATileThatSpillsIsALimit(t *testing.T) {
	for _, cc := range []string{"gcc", "clang-19"} {
		need.Program(t, cc)
		e, space, _ := open(t, "cc = '"+cc+"'\ncflags = ['-O2']\nwithout = ['constraints']\nmachine = { vector_bytes = 16, registers = 16 }")
		for side, spills := range map[int64]bool{2: false, 7: true} {
			node := core.Point{Params: map[string]core.Value{"variant": {Name: "ijk-vj"}, "U_i": {Int: side}, "U_j": {Int: side}, "U_k": {Int: 1}}}
			_, err := e.Build(t.Context(), core.Request{Point: space.Complete(node, space.Start)})
			failure, _ := errors.AsType[*core.Failure](err)
			if spills != (err != nil) || spills && !slices.Equal(failure.Limit, []string{"variant", "U_i", "U_j", "U_k"}) {
				t.Errorf("%s on %s, %d by %[3]d: %v", cc, runtime.GOARCH, side, err)
			}
		}
	}
}

func TestEstimatesNeverFallOnTheWayDown(t *testing.T) {
	need.Program(t, "cc")
	for _, keys := range []string{"", "without = ['order', 'starts']"} {
		e, space, target := open(t, keys)
		estimate := func(node core.Point) float64 {
			metrics, err := e.(core.Estimator).Estimate(t.Context(), core.Request{Point: node})
			if err != nil {
				t.Fatal(err)
			}
			return metrics["seconds"]
		}
		root := estimate(core.Point{})
		if margin := target.Goal["seconds"] / root; margin < 1.029 || margin > 1.031 {
			t.Errorf("the goal is %v times the bound", margin)
		}
		node, last := core.Point{}, root
		for !space.IsPoint(node) {
			node = slices.Collect(space.Children(node))[0]
			if estimate(node) < last {
				t.Errorf("%v is expected to beat its parent", node)
			}
			last = estimate(node)
		}
		if last < 2*root {
			t.Errorf("with no unrolling, %v is estimated at %v, and the best at %v", node, last, root)
		}
		if (keys == "") != (space.Levels[0].Name == "variant") || (keys == "") != (len(space.Starts) > 0) {
			t.Errorf("%q gave the levels %v and %d starts", keys, space.Levels, len(space.Starts))
		}
	}
}
