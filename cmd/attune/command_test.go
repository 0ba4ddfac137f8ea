package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/strategies"
)

// commandProblem returns a folder whose p.toml has x from 1 to 10, and whose
// bench.sh holds the script. With no settings of its own, it runs that on x.
func commandProblem(t *testing.T, script, settings, objective string) string {
	if !strings.Contains(settings, "run =") {
		settings += "\nrun = ['sh', 'bench.sh', '{x}']"
	}
	return need.Files(t, map[string]string{
		"bench.sh": script,
		"p.toml":   fmt.Sprintf("[objective]\n%s\n[evaluator]\nuse = 'command'\n%s\n[[param]]\nname = 'x'\nmin = 1\nmax = 10\n", objective, settings),
	})
}

const lowest = "minimize = 'value'"

func read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestEveryStrategyOnACommand(t *testing.T) {
	dir := commandProblem(t, `echo warming up; [ $1 -le 7 ] && printf '{"gain": %s, "note": "text"}\r\n\n' $1`, "", "maximize = 'gain'")
	for _, name := range strategies.Names() {
		target := attune(t, dir, "run p.toml --json --budget 100 --strategy "+name).result().Targets[0]
		if target.Best.Objective != 7 || target.Best.Params["x"] != 7.0 || target.Best.Metrics["seconds"] <= 0 || target.Stop != "exhausted" || target.Trials != 10 {
			t.Errorf("%s: got %+v", name, target)
		}
	}
	attune(t, dir, "export p.toml --out out").exits(0)
	if got := read(t, dir, "out/attune-winners.toml"); !strings.Contains(got, `x = 7`) {
		t.Error(got)
	}
}

func TestCommandErrors(t *testing.T) {
	for _, c := range []struct {
		script, settings string
		status           int
		want             []string
	}{
		{"echo done", "", 1, []string{`in 10 of them`, `last line, "done", holds no number`, "end its output with a number", "sh bench.sh"}},
		{"echo -nan", "", 1, []string{"printed -nan, which is not a finite number"}},
		{`echo '{"value": NaN}'`, "", 1, []string{"printed NaN for value"}},
		{`echo '{"valeu": 1}'`, "", 2, []string{`p.toml:2: objective.minimize: no trial reported the metric "value"`, `did you mean "valeu"?`}},
		{"echo 1; echo no memory >&2; exit 3", "", 1, []string{"exit status 3", "| no memory"}},
		{"", "run = ['./absent', '{x}']", 1, []string{"cannot run ./absent"}},
		{"", "run = ['echo', '{X}']", 2, []string{`p.toml:5: evaluator.run: {X} is no parameter or constant; did you mean "x"?`}},
		{"", "run = 'echo {x}'", 2, []string{"must be a list"}},
		{"", "inputs = ['*.dat']", 2, []string{`no file matches "*.dat"`}},
		{"", "build = ['true', '{program}']", 1, []string{"the build did not write its output"}},
		{"echo 1", "run = ['echo', '{x}']\n[space]\nconstraints = ['x > 10']", 2, []string{`no point satisfies "x > 10"`}},
	} {
		got := attune(t, commandProblem(t, c.script, c.settings, lowest), "run p.toml").exits(c.status).stderr.String()
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("got %s\nwant %s", got, want)
			}
		}
	}
}

func TestValuesStayText(t *testing.T) {
	dir := need.Files(t, map[string]string{"p.toml": `objective.maximize = "value"
evaluator = { use = "command", run = ["sh", "-c", "echo ${#1}", "sh", "{v}"] }
param = [{ name = "v", values = ["a b", "", "$(touch made); {v}"] }]`})
	if best := attune(t, dir, "run p.toml --json").result().Targets[0].Best; best.Objective != 18 {
		t.Errorf("got %+v", best)
	}
}

func TestEqualBinariesAreMeasuredOnce(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	const source = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", (X / 4 - 1) * (X / 4 - 1)); }\n"
	for _, program := range []string{"{program}", "./bench"} {
		dir := commandProblem(t, "", fmt.Sprintf("build = ['clang-%s', '-O1', '-DX={x}', 'bench.c', '-o', %q]\nrun = [%[2]q]", need.LLVM, program), lowest)
		write(t, dir, "bench.c", source)
		d := attune(t, dir, "run p.toml --json --strategy exhaustive -j 3").result()
		if d.Counts.Measured != 2 || d.Counts.Identical != 8 || d.Targets[0].Best.Params["x"] != 4.0 {
			t.Errorf("%s: got %+v", program, d)
		}
		if again := attune(t, dir, "run p.toml --json --strategy exhaustive").result(); again.Counts.Attempted != 10 {
			t.Errorf("%s: the second run has %+v", program, again.Counts)
		}
	}
}

func TestNoStaleHits(t *testing.T) {
	dir := commandProblem(t, "echo $(($1 + $(cat hidden.txt)))", "inputs = ['*.txt']", lowest)
	for _, step := range []struct {
		file, content string
		best          float64
	}{{"hidden.txt", "10", 11}, {"hidden.txt", "20", 21}, {"bench.sh", "echo -$1", -10}} {
		write(t, dir, step.file, step.content)
		if d := attune(t, dir, "run p.toml --json --strategy exhaustive").result(); d.Targets[0].Best.Objective != step.best || d.Counts.Measured != 10 {
			t.Errorf("after a change to %s: %+v", step.file, d)
		}
	}
}

func TestFilesNamedByPlaceholdersAreWatched(t *testing.T) {
	dir := commandProblem(t, "", "run = ['cat', 'd{x}.txt']", lowest)
	for _, best := range []string{"5", "9"} {
		write(t, dir, "d3.txt", best)
		if d := attune(t, dir, "run p.toml --json").result(); d.Counts.Measured != 10 || fmt.Sprint(d.Targets[0].Best.Objective) != best {
			t.Errorf("got %+v", d)
		}
	}
}

func TestWhatMakeBuildsIsNoInput(t *testing.T) {
	need.Program(t, "make")
	dir := commandProblem(t, "", "build = ['make', '-B', 'X={x}']\nrun = ['./bench', '1', '+', '{x}']", lowest)
	write(t, dir, "Makefile", "bench:\n\tcp /usr/bin/expr bench && echo $(X) >>bench\n")
	attune(t, dir, "run p.toml").exits(0)
	attune(t, dir, "export p.toml --out out").exits(0)
}

func TestLimitAndEstimateSaveTrials(t *testing.T) {
	dir := commandProblem(t, `if [ $1 -gt 4 ]; then echo '{"limit": ["x"]}'; else echo -$1; fi`, "estimate = ['sh', '-c', 'echo $((-${1:-10}))', 'sh', '{x}']", lowest)
	if target := attune(t, dir, "run p.toml --json --strategy exhaustive -j 4").result().Targets[0]; target.Trials != 5 || target.Stop != "exhausted" || target.Best.Objective != -4 {
		t.Errorf("exhaustive: %+v", target)
	}
	write(t, dir, "bench.sh", "echo -$1")
	if target := attune(t, dir, "run p.toml --json --strategy astar").result().Targets[0]; target.Trials > 4 || target.Best.Objective != -10 {
		t.Errorf("astar: %+v", target)
	}
}

func TestHangLeavesNoProcess(t *testing.T) {
	dir := commandProblem(t, "if [ $1 = 2 ]; then sleep 600 & echo $$ $! >pids; wait; fi; echo $1", "timeout = '1s'", lowest)
	if got := attune(t, dir, "run p.toml").exits(0).stdout.String(); !strings.Contains(got, "timeout: no result within 1s") || !strings.Contains(got, "x=1") {
		t.Error(got)
	}
	noneLeft(t, dir)
}

func TestTimedMetricEndsInARace(t *testing.T) {
	// The times are made up, with the process's number for noise.
	dir := commandProblem(t, "echo $((100 * $1)).$(($$ % 7))", "timed = ['value']\nbaseline = { x = 4 }", lowest)
	if got := attune(t, dir, "run p.toml").exits(0).stdout.String(); !strings.Contains(got, "x=1") || !strings.Contains(got, "with the baseline: +7") {
		t.Error(got)
	}
}

func TestAPageWithoutStepsIsRefusedBeforeTheSearch(t *testing.T) {
	dir := commandProblem(t, "echo $1", "", lowest)
	attune(t, dir, "run p.toml --html steps.html").exits(2).mustSay("no steps to show", "attune report")
	if _, err := os.Stat(filepath.Join(dir, "attune.db")); err == nil {
		t.Error("the search ran")
	}
}
