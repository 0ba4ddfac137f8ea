// Package fixed tunes a perfect nest of fixed sizes, and exports it as a function of its own.
package fixed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
)

// revision must rise whenever a point's code, or the way it is measured, changes.
const revision = "2"

// A Config has what the problem says.
type Config struct {
	toolchain.Toolchain
	Log     hclog.Logger
	Machine model.Machine
	// File is "" for a nest that is built in.
	File, Text string
	Sizes      map[string]int64
	Type       string
	Margin     float64
	Without    []string
	Reorders   bool
}

type evaluator struct {
	Config
	model *model.Model
	space core.SpaceDef
	// operations counts the arithmetic of one call.
	operations float64
	// spills is by the text of a kernel.
	spills map[string]bool
}

// New derives a nest's variants.
func New(n *nest.Nest, config Config) (core.Evaluator, error) {
	e := &evaluator{Config: config, spills: map[string]bool{}}
	if e.Type != "" && e.Type != n.Real {
		return nil, setting.Errorf("type", "%s declares its arrays as %s; write real there, or remove this key",
			e.File, n.Real)
	}
	if n.Operations() == 0 && slices.Contains(e.Setup.Needs, "gflops") {
		return nil, setting.Errorf("nest", `%s does no arithmetic, so gflops is always 0; write minimize = "seconds"`, e.File)
	}
	if err := checkMemory(n, e.Setup.Memory); err != nil {
		return nil, err
	}
	var err error
	e.model, err = model.New(n, e.Machine, !e.Reorders)
	if err != nil {
		return nil, err
	}
	e.operations = n.Iterations() * float64(n.Operations())
	e.model.Unconstrained = slices.Contains(e.Without, "constraints")
	e.space, err = e.model.Space()
	return e, err
}

func checkMemory(n *nest.Nest, limit int64) error {
	bytes := n.Write.Array.Len() * n.ElementSize()
	for _, a := range n.Params {
		bytes += a.Len() * n.ElementSize()
	}
	if int64(bytes) <= limit*8/10 {
		return nil
	}
	return setting.Errorf("sizes", "the arrays and the check's copy of the result take %s, "+
		"and may have 80%% of the memory cap of %s; make them smaller, or raise memory",
		humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(limit)))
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
	if e.File != "" {
		files = []string{e.File}
	}
	settings := fmt.Sprint(e.Sizes, e.model.Real, e.CFlags, e.model.Machine)
	tools := fmt.Sprintf("%s; one core's peak is %.1f GFLOP/s", compiler, peak/1e9)
	if !e.Reorders {
		settings += " in order"
	} else if e.model.Reorders() && e.model.Dependences != nil {
		tools += "; " + toolchain.ReorderNotice
	}
	fingerprint := core.HashOf(revision, strings.TrimPrefix(e.Text, "\ufeff"), compiler, settings)
	return &core.Description{
		Files: files, Versions: map[string]string{"the compiler": compiler, "the core": fmt.Sprintf("%+v", e.model.Machine)},
		Metrics: []string{"seconds", "gflops"}, Timed: []string{"seconds", "gflops"}, Runs: true, Estimates: true,
		Tools:       tools,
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
