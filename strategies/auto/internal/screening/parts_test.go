package screening_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/auto"
)

const files, functionsPerFile, flags, passes = 4, 10, 50, 12

// A program has files that each gain or lose by some flags, and functions that each do so by some switches.
type program struct {
	core.Function
	byFlag   [files][flags]float64
	bySwitch [files * functionsPerFile][passes]float64
	optimum  float64
}

// The last switch of the first function gains, and breaks a guard.
func newProgram(seed uint64) *program {
	p := &program{optimum: files * functionsPerFile * 100}
	rng := rand.New(rand.NewPCG(seed, 0))
	fill := func(effects []float64) {
		for i := range effects {
			if rng.IntN(4) == 0 {
				effects[i] = float64(rng.IntN(13) - 5)
			}
		}
	}
	for i := range p.byFlag {
		fill(p.byFlag[i][:])
	}
	for i := range p.bySwitch {
		fill(p.bySwitch[i][:])
	}
	p.bySwitch[0][passes-1] = 0
	for i := range p.bySwitch {
		for _, effect := range p.bySwitch[i] {
			p.optimum += min(0, effect)
		}
		for _, effect := range p.byFlag[i/functionsPerFile] {
			p.optimum += min(0, effect)
		}
	}
	p.bySwitch[0][passes-1] = -50

	start := core.Point{Params: map[string]core.Value{}}
	for i := range flags {
		p.Space.Params = append(p.Space.Params, core.Param{Name: fmt.Sprint("f", i), Range: &core.Range{Max: 1}})
		start.Params[fmt.Sprint("f", i)] = core.Value{}
	}
	p.Space.Starts = []core.Point{start}
	p.Space.PartKinds = []core.PartKind{{Name: "file"}, {Name: "function"}}
	for i := range passes {
		p.Space.PartKinds[1].Switches = append(p.Space.PartKinds[1].Switches, fmt.Sprint("s", i))
	}
	return p
}

func (p *program) Build(_ context.Context, request core.Request) (*core.Build, error) {
	build := &core.Build{Metrics: core.Metrics{"size": 0}}
	for file := range files {
		ofFile := core.PartBuild{Name: fmt.Sprint("file ", file), Metrics: core.Metrics{"size": 0}}
		base := 100.0
		for i, effect := range p.byFlag[file] {
			has := func(value int) bool {
				return slices.Contains(request.Point.Parts[ofFile.Name], fmt.Sprint("f", i, "=", value))
			}
			if has(1) || !has(0) && request.Point.Params[fmt.Sprint("f", i)].Int == 1 {
				base += effect
			}
		}
		for k := file * functionsPerFile; k < (file+1)*functionsPerFile; k++ {
			part := core.PartBuild{Name: fmt.Sprint("function ", k), Metrics: core.Metrics{"size": base}}
			for i, effect := range p.bySwitch[k] {
				if slices.Contains(request.Point.Parts[part.Name], fmt.Sprint("s", i)) {
					part.Metrics["size"] += effect
				}
			}
			ofFile.Metrics["size"] += part.Metrics["size"]
			if k == 0 && slices.Contains(request.Point.Parts[part.Name], fmt.Sprint("s", passes-1)) {
				build.Broken = "the stack grows"
				part.Metrics = nil
			}
			build.Parts = append(build.Parts, part)
		}
		build.Metrics["size"] += ofFile.Metrics["size"]
		build.Parts = append(build.Parts, ofFile)
	}
	return build, nil
}

func (p *program) config(strategy core.Strategy, budget int) core.Config {
	config := p.Config(strategy, budget)
	config.Workers = []core.Evaluator{p}
	config.Description.Metrics = []string{"size"}
	config.Description.Runs = false
	config.Objective.Expression = "size"
	return config
}

func TestPartsReachTheirOwnOptimaSideBySide(t *testing.T) {
	for seed := range uint64(4) {
		p := newProgram(seed)
		// The parts have 680 switches among them.
		result, _ := toy.Tune(t, p.config(auto.New(), 400))
		whole, _ := toy.Tune(t, p.config(&auto.Strategy{Batch: 4}, 400))
		best, ofWhole := result.Targets[0].Best, whole.Targets[0].Best
		if best.Objective != p.optimum || ofWhole.Objective <= p.optimum || len(ofWhole.Point.Parts) > 0 {
			t.Errorf("with the seed %d, the optimum is %v, and the searches reach %v and %v", seed, p.optimum, best.Objective, ofWhole.Objective)
		}
		for k, effects := range p.bySwitch {
			for i, effect := range effects {
				if effect >= 0 && slices.Contains(best.Point.Parts[fmt.Sprint("function ", k)], fmt.Sprint("s", i)) {
					t.Errorf("function %d keeps the useless switch %d", k, i)
				}
			}
		}
	}
}

func TestAStoreGivesThePartsBack(t *testing.T) {
	p, path := newProgram(1), filepath.Join(t.TempDir(), "store")
	_, first := toy.TuneWithStore(t, path, p.config(auto.New(), 60))
	result, second := toy.TuneWithStore(t, path, p.config(auto.New(), 60))
	if diff := cmp.Diff(first, second, toy.Same); diff != "" || len(first[result.Targets[0].Name][59].Parts) != files*(1+functionsPerFile) {
		t.Errorf("the runs differ: %.2000s", diff)
	}
}
