package llvm_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/llvm"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/plugins"
)

// The test binary is also the evaluator.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "serve" {
		plugins.ServeEvaluator(llvm.Open)
		return
	}
	os.Exit(m.Run())
}

// A rig is the evaluator at work on one problem.
type rig struct {
	*host.Evaluator
	*core.Description
	t *testing.T
}

// tryOpen starts the evaluator on a problem in dir, given its [evaluator] table.
func tryOpen(t *testing.T, version, dir, table string) (*rig, error) {
	t.Helper()
	need.Program(t, "clang-"+version)
	problem, err := problem.Parse(filepath.Join(dir, "p.toml"), fmt.Appendf(nil, "objective.minimize = 'size'\n[evaluator]\nuse = 'llvm'\nllvm = %s\n%s", version, table))
	if err != nil {
		t.Fatal(err)
	}
	host, err := host.New([]string{os.Args[0], "serve"}, problem.Setup, hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	r := &rig{Evaluator: host.NewEvaluator(), t: t}
	r.Description, err = r.Describe(t.Context())
	return r, err
}

func open(t *testing.T, version, dir, table string) *rig {
	t.Helper()
	r, err := tryOpen(t, version, dir, table)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) space() *core.Space {
	space, err := core.NewSpace(r.Targets[0].Space)
	if err != nil {
		r.t.Fatal(err)
	}
	return space
}

func (r *rig) point(sequence ...string) core.Point {
	return core.Point{Sequence: sequence, Params: r.space().Starts[0].Params}
}

func (r *rig) build(p core.Point) *core.Build {
	r.t.Helper()
	build, err := r.Build(r.t.Context(), core.Request{Target: r.Targets[0].Name, Point: p})
	if err != nil {
		r.t.Fatalf("%v: %v", p, err)
	}
	return build
}

// make exports a point, or the baseline, for every target, and builds it as a
// user would. It returns the folder.
func (r *rig) make(p *core.Point) string {
	r.t.Helper()
	var choices []core.Choice
	for _, target := range r.Targets {
		choices = append(choices, core.Choice{Target: target.Name, Point: p})
	}
	export, err := r.Export(r.t.Context(), choices)
	if err != nil {
		r.t.Fatal(err)
	}
	dir := filepath.Join(r.t.TempDir(), "out $put")
	command, err := export.Write(dir)
	if err != nil {
		r.t.Fatal(err)
	}
	need.Output(r.t, "", command...)
	return dir
}

// tune proposes the points, and nothing else.
func (r *rig) tune(points ...core.Point) core.TargetResult {
	r.t.Helper()
	result, err := core.Tune(r.t.Context(), core.Config{
		Workers: []core.Evaluator{r.Evaluator}, Description: r.Description, Objective: core.Objective{Expression: "size"},
		Strategy: propose(points), Reproducers: r.t.TempDir(),
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return result.Targets[0]
}

type propose []core.Point

func (p propose) Search(ctx context.Context, run core.Run) error {
	_, err := run.Evaluate(ctx, slices.Clone(p)...)
	return err
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const example = "../../examples/firmware"
