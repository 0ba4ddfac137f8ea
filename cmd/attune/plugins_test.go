package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies"
	"github.com/attune/attune/strategies/hill"
)

// together tries a few points on the last target alone, then climbs on all.
type together struct{}

func (together) Joint() bool { return true }

func (together) Search(ctx context.Context, run core.Run) error {
	last, err := run.Over(run.Targets()[len(run.Targets())-1])
	if err == nil {
		_, err = last.Evaluate(ctx, last.Space().Sample(last.Rand()), last.Space().Sample(last.Rand()))
	}
	if err != nil {
		return err
	}
	return hill.New().Search(ctx, run)
}

// modelled is a function that estimates a node by its decided parameters.
type modelled struct{ *core.Function }

func (m modelled) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	return m.Measure(ctx, node)
}

func TestServedStrategiesGiveTheSameTrials(t *testing.T) {
	limited := toy.Bowl(4, 30)
	bowl := limited.Cost
	limited.Space.Constraints = []string{"a + b != c"}
	limited.Cost = func(ctx context.Context, p core.Point) (float64, error) {
		if p.Params["a"].Int*p.Params["d"].Int > 400 {
			return 0, &core.Failure{Cause: core.CauseLimit, Limit: []string{"a", "d"}}
		}
		return bowl(ctx, p)
	}
	withModel := limited.Config(nil, 150)
	withModel.Workers, withModel.Description.Estimates = []core.Evaluator{modelled{limited}}, true

	local := map[string]core.Strategy{"joint": together{}}
	for _, d := range strategies.All() {
		local["served-"+d.Name] = d.New()
	}
	for name, strategy := range local {
		served, err := host.StartStrategy(t.Context(), link(t, t.TempDir(), name), nil, host.DefaultStrategyTimeout, hclog.NewNullLogger())
		if err != nil {
			t.Fatal(err)
		}
		for kind, config := range map[string]core.Config{"sequences": new(toy.Compiler).Config(nil, 250, 2), "limits": limited.Config(nil, 150), "a model": withModel} {
			record := func(strategy core.Strategy) (lines []string) {
				config.Strategy = strategy
				result, trials := toy.Tune(t, config)
				for _, target := range result.Targets {
					for _, trial := range trials[target.Name] {
						lines = append(lines, fmt.Sprint(trial.Point, trial.Cost))
					}
					lines = append(lines, fmt.Sprint(target.Stop, target.Best.Point, result.Counts.Proposed))
				}
				return lines
			}
			if want, got := record(strategy), record(served); !slices.Equal(got, want) || len(want) < 3 {
				t.Errorf("%s on %s: %d trials as a plugin differ from %d in process", name, kind, len(got), len(want))
			}
		}
		if err := served.Close(); err != nil {
			t.Error(err)
		}
	}
}

// usePython puts the checkout's package, and an interpreter with the module, first.
func usePython(t *testing.T, module string) {
	python, err := exec.LookPath(need.Python(t, module))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(python)+":"+os.Getenv("PATH"))
	t.Setenv("PYTHONPATH", checkout(t, "python"))
}

func checkout(t *testing.T, path string) string {
	path, err := filepath.Abs(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func script(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
}

func TestTheTutorialsPlugins(t *testing.T) {
	usePython(t, "grpc, google.protobuf")
	blocks := regexp.MustCompile("(?s)```(?:go|python|toml) \\S+\n(.*?)```").FindAllStringSubmatch(read(t, checkout(t, "docs"), "plugins.md"), -1)
	dir := t.TempDir()
	for i, name := range []string{"main.go", "beam.py", "measure.py", "problem.toml"} {
		if script(t, dir, name, blocks[i][1]); strings.Count(blocks[i][1], "\n") >= 50 {
			t.Errorf("%s is too long for a first plugin", name)
		}
	}
	need.Output(t, "", "go", "build", "-o", filepath.Join(dir, "mutator"), filepath.Join(dir, "main.go"))
	for _, path := range []string{"./mutator", "./beam.py", "problem.toml"} {
		if warnings := attune(t, dir, "check "+path).exits(0).stderr.String(); strings.Contains(warnings, "same points") {
			t.Errorf("%s is sound, but gets a warning: %s", path, warnings)
		}
	}
	mentionsAll(t, attune(t, dir, "compare problem.toml --seeds 3 --budget 30 --strategies ./mutator,beam.py:width=1").exits(0).stdout.String(), " ./mutator ", " beam.py:width=1 ")
	mentionsAll(t, attune(t, dir, "run problem.toml --strategy ./beam.py").exits(0).stdout.String(), "x=42", "run: unlucky")
	write(t, dir, "problem.toml", blocks[3][1]+"[strategy.beam]\nwidth = 'wide'\n")
	mentionsAll(t, attune(t, dir, "run problem.toml --strategy ./beam.py").exits(2).stderr.String(), "problem.toml:13: strategy.beam.width: must be of the same type as 2")
}

func TestExamplePlugins(t *testing.T) {
	usePython(t, "grpc, google.protobuf")
	need.Program(t, "gcc")
	dir := t.TempDir()
	need.Output(t, checkout(t, "examples/strategy-go"), "go", "build", "-buildvcs=false", "-o", filepath.Join(dir, "iterated"))
	for _, path := range []string{"./iterated", checkout(t, "examples/strategy-python/strategy.py")} {
		attune(t, dir, "check "+path).exits(0)
	}
	target := attune(t, dir, "run --json --strategy exhaustive --budget 1 "+checkout(t, "examples/evaluator-gcc/problem.toml")).result().Targets[0]
	need.Output(t, dir, "gcc", "-Os", "-DNDEBUG", "-c", checkout(t, "examples/firmware/frame.c"))
	if want := need.Size(t, filepath.Join(dir, "frame.o")); target.Baseline.Objective != want || target.Best.Objective > want {
		t.Errorf("got %+v, where gcc makes %v bytes", target, want)
	}
}

func TestOptunaAsAStrategy(t *testing.T) {
	usePython(t, "grpc, google.protobuf, optuna")
	attune(t, t.TempDir(), "check --option sampler=RandomSampler "+checkout(t, "examples/strategy-optuna/strategy.py")).exits(0)
	if best := attune(t, tables(t), "run up.toml --json --budget 60 --strategy "+checkout(t, "examples/strategy-optuna/strategy.py")).result().Targets[0].Best; best.Objective < 99 {
		t.Errorf("got %+v", best)
	}
}

func TestPythonGetsEveryTierAndEveryQuestion(t *testing.T) {
	usePython(t, "grpc, google.protobuf")
	dir := need.Files(t, map[string]string{"p.toml": fmt.Sprintf("evaluator.use = %q\nobjective.minimize = 'value'", checkout(t, "cmd/attune/testdata/tiers.py"))})
	if c := attune(t, dir, "run p.toml --json --strategy exhaustive -j 1").result().Counts; c.Active == 0 || c.Identical == 0 || c.Equivalent == 0 {
		t.Errorf("got %+v", c)
	}
	attune(t, dir, "check p.toml").exits(0)
	// The strategy asserts what it is told.
	if d := attune(t, dir, "run p.toml --json --budget 20 --strategy "+checkout(t, "cmd/attune/testdata/asker.py")).result(); d.Targets[0].Trials != 1 || d.Targets[1].Trials != 2 {
		t.Errorf("got %+v", d)
	}
}

func TestPythonFaults(t *testing.T) {
	usePython(t, "grpc, google.protobuf")
	dir := commandProblem(t, "echo $1", "", lowest)
	script(t, dir, "s.py", "#!/usr/bin/env python3\nimport attune\ndef search(run):\n    print('thinking')\n    run.evaluate(run.start)\n    1 / 0\nattune.serve_strategy(search)\n")
	mentionsAll(t, attune(t, dir, "run p.toml --strategy ./s.py").exits(1).stderr.String(), "./s.py failed: ZeroDivisionError", "| thinking", `s.py", line 6`)

	script(t, dir, "s.py", "#!/usr/bin/env python3\nimport attune, os, time\ndef search(run):\n    with open('pids', 'w') as f: f.write(str(os.getpid()))\n    time.sleep(600)\nattune.serve_strategy(search)\n")
	script(t, dir, "wrapper", "#!/bin/sh\n./s.py\nexit")
	run := attune(t, dir, "run p.toml --strategy ./wrapper")
	need.Eventually(t, "the search begins", func() bool { pids, _ := os.ReadFile(filepath.Join(dir, "pids")); return len(pids) > 0 })
	if err := run.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	noneLeft(t, dir)
	run.exits(-1)
}
