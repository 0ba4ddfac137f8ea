package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// mixedProblem has its least cost, 1, at fuse = true, depth = 3, order = k,i,j and rate = 0.5.
const mixedProblem = `[evaluator]
use = "command"
run = ["awk", "-v", "d={depth}", "-v", "f={fuse}", "-v", "o={order}", "-v", "r={rate}", "BEGIN { print r + r + (f == \"true\" ? (d - 3) ^ 2 : 5 + length(d)) + (o != \"k,i,j\") }"]
[objective]
minimize = "value"
[[param]]
name = "depth"
min = 1
max = 4
scale = "log"
when = "fuse"
[[param]]
name = "fuse"
values = [true, false]
[[param]]
name = "order"
permutation = ["i", "j", "k"]
[[param]]
name = "rate"
min = 0.5
max = 1.0
step = 0.5
`

func TestEveryKindGoesFromAProblemToItsWinnersFileAndBack(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"p.toml": mixedProblem})
	target := attune(t, dir, "run p.toml --strategy exhaustive --json --out out").result().Targets[0]
	const want = "map[depth:3 fuse:true order:[k i j] rate:0.5]"
	if fmt.Sprintf("%v", target.Best.Params) != want || target.Best.Params["fuse"] != true || target.Trials != 5*6*2 || !target.Optimal {
		t.Errorf("got %+v", target)
	}
	mentionsAll(t, attune(t, dir, "space p.toml").exits(0).stdout.String(), "60 of 96", "differ only in depth")
	mentionsAll(t, attune(t, dir, "trials").exits(0).stdout.String(), `,,false,"i,j,k",1.0,`)
	attune(t, dir, "export p.toml --out again").exits(0)
	mentionsAll(t, read(t, dir, "again/attune-winners.toml"), "depth = 3, fuse = true, order = ['k', 'i', 'j'], rate = 0.5")
	warm := attune(t, dir, "run p.toml --start again/attune-winners.toml --budget 1 --json").result().Targets[0]
	if fmt.Sprint(warm.Best.Params) != want {
		t.Errorf("it started from %v", warm.Best.Params)
	}
}

func TestMistakesInTheKindsNameTheLineAndTheFix(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"min = 1\n", "min = 0\n", "p.toml:8: param.depth.min: a log scale cannot reach zero; raise min"},
		{"step = 0.5", "scale = 'log'\nwhen = 'rate > 0'", "p.toml:23: param.rate.when: the conditions form a cycle: rate depends on rate"},
		{"values = [true, false]", "values = [true, false]\nwhen = 'depth > 1'", "p.toml:11: param.depth.when: the conditions form a cycle: depth depends on fuse depends on depth"},
		{`"j", "k"]`, `"j", "i"]`, `p.toml:17: param.order.permutation: holds "i" twice; keep one`},
		{`when = "fuse"`, `when = "fused"`, `p.toml:11: param.depth.when: "fused" names fused, which is no parameter or constant; did you mean "fuse"?`},
		{"max = 1.0\nstep = 0.5", "max = 0.500000000000001", "p.toml:20: param.rate.min: is too near to max"},
		{`scale = "log"`, `scale = "ln"`, `p.toml:10: param.1.scale: must be "linear" or "log"`},
		{`minimize = "value"`, `minimize = ["value", "bytes"]`, `p.toml:5: objective.minimize: no trial reported the metric "bytes"`},
		{`minimize = "value"`, "minimize = 'value'\n[instances]\nfiles = ['none/*']", `p.toml:7: instances.files: no file matches "none/*"`},
	} {
		dir := need.Files(t, map[string]string{"p.toml": strings.Replace(mixedProblem, c[0], c[1], 1)})
		mentionsAll(t, attune(t, dir, "run p.toml").exits(exitUsage).stderr.String(), c[2])
	}
}

func TestACommandTakesPhasesBesideParameters(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"p.toml": `
evaluator = { use = "command", run = ["sh", "-c", 'test "$0 $1 $# $3" = "2 b,a, 3 a" && echo 0 || echo 1', "{n}", "{sequence},", "{sequence}"] }
objective.minimize = "value"
space.phases = ["a", "b"]
param = [{ name = "n", values = [1, 2] }]`})
	best := attune(t, dir, "run p.toml --json").result().Targets[0].Best
	if fmt.Sprint(best.Objective, best.Params, best.Sequence) != "0 map[n:2] [b a]" {
		t.Errorf("got %+v", best)
	}
}

func TestAFrontIsFoundPlottedPickedFromAndCompared(t *testing.T) {
	t.Parallel()
	rows := "x,size,speed\n1,10,1\n2,20,5\n3,25,4\n4,40,9\n5,,\n"
	for x := 6; x <= 40; x++ {
		rows += fmt.Sprintf("%d,%d,0\n", x, 40+x)
	}
	dir := need.Files(t, map[string]string{"t.csv": rows, "p.toml": `
evaluator = { use = "table", file = "t.csv", metrics = ["size", "speed"] }
objective = { minimize = "size", maximize = "speed", reference = [50, 0] }`})
	var d struct {
		Targets []struct {
			Hypervolume float64
			Front       []struct {
				Objectives []float64
				Point      struct{ Params map[string]int }
			}
		}
	}
	err := json.Unmarshal([]byte(attune(t, dir, "run p.toml --json").exits(0).stdout.String()), &d)
	if got := fmt.Sprint(d.Targets); err != nil || got != "[{200 [{[10 1] {map[x:1]}} {[20 5] {map[x:2]}} {[40 9] {map[x:4]}}]}]" {
		t.Errorf("got %s and %v", got, err)
	}
	attune(t, dir, "report --html run.html").exits(0)
	mentionsAll(t, read(t, dir, "run.html"), "The front in size and speed", "<strong>200</strong>")
	for bound, want := range map[string]string{"size<=30": "x = 2", "speed>=2": "x = 2", "size<99": "x = 4"} {
		attune(t, dir, "export p.toml --out out --pick "+bound).exits(0)
		mentionsAll(t, read(t, dir, "out/attune-winners.toml"), want)
	}
	mentionsAll(t, attune(t, dir, "export p.toml --out out --pick size<5").exits(exitNoResult).stderr.String(), "no point of the front meets size<5")
	mentionsAll(t, attune(t, dir, "run p.toml --pick sise<5").exits(exitUsage).stderr.String(), `did you mean "size"?`)
	compared := attune(t, dir, "compare p.toml --strategies exhaustive,nsga2,hill --seeds 6 --budget 4").exits(0).stdout.String()
	mentionsAll(t, compared, "maximize hypervolume", "the best known is 200", "1     exhaustive")
}

func TestARaceDropsPoorPointsAndIsJudgedOnHeldOutInstances(t *testing.T) {
	t.Parallel()
	// x = 7 is best on each instance. The held-out ones are 4, 8 and so on to 40, whose mean is 22.
	rows := "x,instance,cost\n"
	var names []string
	for instance := 1; instance <= 40; instance++ {
		names = append(names, fmt.Sprint(instance))
		for x := 1; x <= 20; x++ {
			rows += fmt.Sprintf("%d,%d,%d\n", x, instance, 10*instance+(x-7)*(x-7))
		}
	}
	dir := need.Files(t, map[string]string{"t.csv": rows, "p.toml": `
evaluator = { use = "table", file = "t.csv", metrics = ["cost"] }
objective.minimize = "cost"
param = [{ name = "x", start = 1 }]
instances.names = [` + strings.Join(names, ",") + "]"})
	target := attune(t, dir, "run p.toml --json").result().Targets[0]
	if fmt.Sprint(target.Best.Params) != "map[x:7]" || target.Best.Objective != 220 || target.Baseline.Objective != 256 || target.Trials > 20*30/3 {
		t.Errorf("got %+v", target)
	}
	if trials := attune(t, dir, "trials").exits(0).stdout.String(); strings.Contains(trials, ",,,8,") || !strings.Contains(trials, ",,,9,") {
		t.Errorf("the search should run on the training instances alone:\n%s", trials)
	}
	mentionsAll(t, attune(t, dir, "compare p.toml --strategies auto,hill --seeds 2 --budget 150").exits(0).stdout.String(), "the best known is 220")
}

func TestThePythonLibrary(t *testing.T) {
	t.Parallel()
	python := need.Python(t, "grpc, matplotlib, pandas, optuna")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	script(t, dir, "attune", fmt.Sprintf("#!/bin/sh\n%s=1 exec '%s' \"$@\"\n", actAsAttune, self))
	cmd := exec.CommandContext(t.Context(), python, "-B", checkout(t, "python/tests/test_library.py"))
	cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "PYTHONPATH="+checkout(t, "python"), "MPLBACKEND=agg")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAPickMayBeBoundedByTheBaseline(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"p.toml": `
evaluator = { use = "command", run = ["echo", "{x}"], baseline = { x = 3 } }
objective.minimize = ["value", "abs(value - 9)"]
param = [{ name = "x", values = [1, 2, 4] }]`})
	attune(t, dir, "run p.toml --out out --pick value>baseline.value").exits(0)
	mentionsAll(t, read(t, dir, "out/attune-winners.toml"), "x = 4")
}

// These plugins answer as those of the last release do, which say nothing of what they know.
func TestAnOlderPluginIsRefusedOnlyTheKindsThatItLacks(t *testing.T) {
	usePython(t, "grpc")
	dir := t.TempDir()
	const older = "#!/usr/bin/env python3\nimport attune\nfrom attune import attune_pb2 as wire\nknown = wire.Knowledge\nwire.Knowledge = lambda all_kinds: known()\n"
	script(t, dir, "evaluator.py", older+"attune.serve_function(lambda setup, p: p.params['x'])\n")
	script(t, dir, "strategy.py", older+"attune.serve_strategy(lambda run: run.evaluate(*run.untried(9)))\n")
	for use, strategy := range map[string]string{`"./evaluator.py"`: "auto", `"command", run = ["echo", "{x}"]`: "./strategy.py"} {
		problem := "evaluator = { use = " + use + " }\nobjective.minimize = 'value'\n[[param]]\nname = 'x'\nmin = 1\nmax = 3"
		write(t, dir, "p.toml", problem)
		if best := attune(t, dir, "run p.toml --json --strategy "+strategy).result().Targets[0].Best; best.Objective != 1 {
			t.Errorf("got %+v", best)
		}
		write(t, dir, "p.toml", problem+".0")
		mentionsAll(t, attune(t, dir, "run p.toml --strategy "+strategy).exits(exitUsage).stderr.String(), "p.toml:3: param.x: ", "knows only integers and names")
	}
}
