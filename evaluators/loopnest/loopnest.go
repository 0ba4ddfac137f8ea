// Package loopnest is the evaluator that tunes an affine loop nest, after Chen,
// Chame, Hall and Lerman, "A Systematic Approach to Model-Guided Empirical Search
// for Memory Hierarchy Optimization". A model derives variants and their
// constraints; the search picks one, with its unrolling, tiles and prefetch.
package loopnest

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/text/encoding/unicode"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
	"github.com/attune/attune/internal/paths"
)

// revision must rise whenever a point's code, or the way it is measured, changes.
const revision = "2"

//go:embed matmul.c.txt
var matmul string

type evaluator struct {
	settings
	setup core.Setup
	log   hclog.Logger
	text  string
	model *model.Model
	space core.SpaceDef
	// operations counts the arithmetic of one call.
	operations float64
	// spills is by the text of a kernel.
	spills map[string]bool
}

// Open reads the nest and derives its variants.
func Open(_ context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{setup: setup, log: log, spills: map[string]bool{}, settings: defaultSettings()}
	machine := model.Detect()
	if err := setup.Decode(&e.settings); err != nil {
		return nil, err
	}
	if err := e.Machine.Decode("evaluator.machine", &machine); err != nil {
		return nil, err
	}
	if err := e.checkSettings(machine); err != nil {
		return nil, err
	}
	if err := e.readNest(); err != nil {
		return nil, err
	}
	n, err := nest.Parse(e.Nest, e.text, cmp.Or(e.Type, "double"), e.Sizes)
	if err != nil {
		return nil, setting.Errorf("nest", "%v", err)
	}
	if e.Type != "" && e.Type != n.Real {
		return nil, setting.Errorf("type", "%s declares its arrays as %s; write real there, or remove this key",
			e.Nest, n.Real)
	}
	if n.Operations() == 0 && slices.Contains(setup.Needs, "gflops") {
		return nil, setting.Errorf("nest", `%s does no arithmetic, so gflops is always 0; write minimize = "seconds"`, e.Nest)
	}
	if err := checkMemory(n, setup.Memory); err != nil {
		return nil, err
	}
	e.model = model.New(n, machine)
	e.operations = n.Iterations() * float64(n.Operations())
	e.model.Unconstrained = slices.Contains(e.Without, "constraints")
	e.space, err = e.model.Space()
	return e, err
}

func (e *evaluator) readNest() error {
	if e.Nest == "matmul" {
		e.text = matmul
		return nil
	}
	content, err := os.ReadFile(paths.Within(e.setup.Dir, e.Nest))
	if err == nil {
		e.text, err = unicode.UTF8BOM.NewDecoder().String(string(content))
	}
	if err != nil {
		return setting.Errorf("nest", `%v; name "matmul", or a C file relative to the problem file`, err)
	}
	return nil
}

func (e *evaluator) Describe(ctx context.Context) (*core.Description, error) {
	space := e.space
	if slices.Contains(e.Without, "starts") {
		space.Starts = nil
	}
	if slices.Contains(e.Without, "order") {
		space.Params = slices.Clone(space.Params)
		slices.Reverse(space.Params)
	}
	compiler, peak, err := e.prepare(ctx)
	if err != nil {
		return nil, err
	}
	bound := e.model.Bound() / e.model.Clock(peak)
	var goal core.Metrics
	if e.Margin > 0 && bound > 0 {
		goal = e.metrics(bound * (1 + e.Margin))
	}
	var files []string
	if e.Nest != "matmul" {
		files = []string{e.Nest}
	}
	fingerprint := core.HashOf(revision, e.text, compiler, fmt.Sprint(e.Sizes, e.model.Real, e.CFlags, e.model.Machine))
	return &core.Description{
		Files: files, Versions: map[string]string{"the compiler": compiler, "the core": fmt.Sprintf("%+v", e.model.Machine)},
		Metrics: []string{"seconds", "gflops"}, Timed: []string{"seconds", "gflops"}, Runs: true, Estimates: true,
		Tools:       fmt.Sprintf("%s; one core's peak is %.1f GFLOP/s", compiler, peak/1e9),
		Explanation: e.explain(bound),
		Targets: []core.Target{{
			Name: e.model.Name, Space: space, RunsBaseline: true, Goal: goal,
			Fingerprint: fingerprint, Recipe: core.HashOf(fingerprint.String(), e.CC),
		}},
	}, nil
}

// source returns a point's C, or the plain nest's.
func (e *evaluator) source(p *core.Point) string {
	if p == nil {
		return emit.Plain(e.model.Nest, e.model.Name, emit.Written(e.model.Nest), e.model.Loops[0].Count)
	}
	return emit.Tuned(e.model, e.model.Plan(*p))
}
