// Package toy is a compiler for tests. Its programs are a few numbers, which
// phases shrink or grow, and it has all that the cache cares about: dormant and
// independent phases, state that the code does not show, and register names.
package toy

import (
	"context"
	"fmt"
	"math/bits"
	"sync/atomic"

	"github.com/attune/attune/core"
)

type function struct {
	size            int
	renamed, marked bool
}

// The functions of every program, by their first sizes.
var program = []struct {
	name string
	size int
}{{"f", 972}, {"g", 607}, {"h", 855}}

var phases = map[string]func(*function){
	"halve": func(f *function) {
		if f.size%2 == 0 && f.size > 40 {
			f.size /= 2
		}
	},
	"trim": func(f *function) {
		if f.size%3 == 0 {
			f.size--
		}
	},
	"unroll": func(f *function) {
		if f.size%2 == 1 && f.size < 700 {
			f.size = 3*f.size + 1
		}
	},
	"rename": func(f *function) { f.renamed = !f.renamed },
	"mark":   func(f *function) { f.marked = true },
	"sweep": func(f *function) {
		if f.marked && f.size > 50 {
			f.size -= 7
			f.marked = false
		}
	},
	"inline": func(f *function) {
		if f.size%5 == 0 {
			f.size -= 2
		}
	},
}

// WrongSize is the size at which a function gives the wrong output.
const WrongSize = 242

// A Compiler is a [core.Evaluator] that counts its calls.
type Compiler struct {
	Builds, Measures atomic.Int64
}

// Describe gives two targets with the same program.
func (*Compiler) Describe(context.Context) (*core.Description, error) {
	space := core.SpaceDef{
		MaxLength: 12,
		HasParts:  true,
		Phases: []core.Phase{
			{Name: "halve"}, {Name: "trim"}, {Name: "unroll"}, {Name: "rename"}, {Name: "mark"}, {Name: "sweep"},
			{Name: "inline", WholeOnly: true},
		},
		Independent: [][2]string{{"rename", "halve"}, {"rename", "trim"}},
		Params:      []core.Param{{Name: "pad", Values: []core.Value{{Int: 0}, {Int: 4}}}},
		Starts: []core.Point{{
			Sequence: []string{"inline", "halve", "rename", "mark", "sweep", "trim", "halve"},
			Params:   map[string]core.Value{"pad": {Int: 4}},
		}},
	}
	baseline := Oracle(space.Starts[0])
	return &core.Description{Metrics: []string{"size", "cycles"}, Runs: true, Targets: []core.Target{
		{Name: "one", Space: space, Baseline: baseline, Fingerprint: core.HashOf("one")},
		{Name: "two", Space: space, Baseline: baseline, Fingerprint: core.HashOf("two")},
	}}, nil
}

func compile(p core.Point) (*core.Build, []function) {
	state := func(v any) core.Hash { return core.HashOf(fmt.Sprint(v)) }
	functions := make([]function, len(program))
	for i, f := range program {
		functions[i].size = f.size
	}
	build := &core.Build{Trace: core.Trace{state(functions)}, Metrics: core.Metrics{"size": float64(p.Params["pad"].Int)}}
	for _, phase := range p.Sequence {
		for i := range functions {
			phases[phase](&functions[i])
		}
		build.Trace = append(build.Trace, state(functions))
	}
	code := fmt.Sprint(p.Params)
	canonical := fmt.Sprint(p.Params)
	for i := range functions {
		f := &functions[i]
		part := core.PartBuild{Name: program[i].name, Trace: core.Trace{state(*f)}}
		for _, phase := range p.Parts[part.Name] {
			phases[phase](f)
			part.Trace = append(part.Trace, state(*f))
		}
		part.Metrics = core.Metrics{"size": float64(f.size)}
		build.Parts = append(build.Parts, part)
		build.Metrics["size"] += float64(f.size)
		code = fmt.Sprintln(code, f.size, f.renamed)
		canonical = fmt.Sprintln(canonical, f.size)
	}
	build.Code = core.HashOf(code)
	build.Canonical = core.HashOf(canonical)
	return build, functions
}

// Oracle returns the metrics of a point, or nil if its output is wrong.
func Oracle(p core.Point) core.Metrics {
	build, functions := compile(p)
	for _, f := range functions {
		if f.size == WrongSize {
			return nil
		}
		build.Metrics["cycles"] += float64(bits.OnesCount(uint(f.size)))
	}
	return build.Metrics
}

// Build implements [core.Evaluator].
func (c *Compiler) Build(_ context.Context, request core.Request) (*core.Build, error) {
	c.Builds.Add(1)
	build, _ := compile(request.Point)
	return build, nil
}

// Measure implements [core.Evaluator].
func (c *Compiler) Measure(_ context.Context, request core.Request) (core.Metrics, error) {
	c.Measures.Add(1)
	metrics := Oracle(request.Point)
	if metrics == nil {
		return nil, &core.Failure{Cause: core.CauseOutput, Message: "a function has the wrong size"}
	}
	return core.Metrics{"cycles": metrics["cycles"]}, nil
}

// Config returns a run that minimises size on so many workers.
func (c *Compiler) Config(strategy core.Strategy, budget, workers int) core.Config {
	description, _ := c.Describe(context.Background())
	config := core.Config{
		Description: description,
		Objective:   core.Objective{Expression: "size"},
		Strategy:    strategy,
		Seed:        1,
		Budget:      budget,
	}
	for range workers {
		config.Workers = append(config.Workers, c)
	}
	return config
}
