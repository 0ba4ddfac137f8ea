package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/internal/need"
)

// cacheFile returns a Kernel Tuner cache that was never closed. Its best time is 20, at x = 3 and y = 11, and
// its repeats are 3 either side of each time. A trial takes x seconds to compile, and one to run.
func cacheFile() string {
	text := `{"tune_params_keys": ["x", "y"], "objective": "time", "cache": {`
	for x := 1; x <= 20; x++ {
		for y := 1; y <= 20; y++ {
			mean := 20 + math.Hypot(float64(x-3), float64(y-11))
			result := fmt.Sprintf(`%v, "times": [%v, %v, %v]`, mean, mean-3, mean, mean+3)
			if x == 20 {
				result = `"CompilationFailedConfig"`
			}
			text += fmt.Sprintf("\n"+`"%d,%d": {"x": %[1]d, "y": %[2]d, "compile_time": %[1]d000, "benchmark_time": 1000, "time": %[3]s},`, x, y, result)
		}
	}
	return text
}

func TestProblemsAreTheSamplesOverProblems(t *testing.T) {
	t.Parallel()
	dir := tables(t)
	for _, name := range []string{"b", "c", "d"} {
		write(t, dir, name+".toml", read(t, dir, "up.toml"))
	}
	d := attune(t, dir, "compare up.toml b.toml c.toml d.toml --strategies hill,random --budget 60 --json").comparison()
	if overall := d.Pairs[4]; overall.Problem != "" || overall.P != 0.125 || !d.TooFew || !strings.Contains(d.Verdict, "need at least 6 problems") {
		t.Errorf("got %+v and %q", overall, d.Verdict)
	}
	if d.Pairs[0].P > 0.001 || d.Runs[20].Score == d.Runs[60].Score || d.Runs[60].Seed != 1 {
		t.Errorf("each copy should tell the two apart, with luck of its own: %+v", d.Pairs)
	}
}

func TestAScoreDependsOnNoOnesLuck(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{tables(t), commandProblem(t, "echo $((($1 - 7) * ($1 - 7)))", "", lowest)} {
		name := filepath.Base(slices.Max(must(filepath.Glob(filepath.Join(dir, "*p.toml")))))
		args := "compare " + name + " --budget 4 --json --strategies exhaustive"
		first := attune(t, dir, args+" --seeds 1").comparison().Runs[0].Score
		if second := attune(t, dir, args+",random --seeds 3 --seed 77 --store other.db").comparison().Runs[0].Score; first != second || first == 0 {
			t.Errorf("%s: got %v, then %v", name, first, second)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLuckIsNoResult(t *testing.T) {
	t.Parallel()
	// Every point is worth 20. One measurement in five gives 10, so the luckiest of a run would nearly always be that.
	const lucky = "echo >> calls; [ $(($(wc -l < calls) % 5)) = 0 ] && echo 10 || echo 20"
	for name, keys := range map[string]string{"declared": "timed = ['value']", "found out": ""} {
		dir := commandProblem(t, lucky, keys, lowest)
		d := attune(t, dir, "compare p.toml --strategies random --seeds 3 --random-runs 1 --budget 6 --json -j 1").comparison()
		if s := d.Summary[0]; s.Best.Median != 20 || s.BestKnown != 20 || d.Problems[0].Noise != "measured" || d.Counts.Measured < 4*6 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestATablesRepeatsAreDrawnFrom(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"cache.json": cacheFile()})
	results := func(more string) (all []float64) {
		for _, run := range attune(t, dir, "compare cache.json --strategies exhaustive --budget 400 --json"+more).comparison().Runs {
			all = append(all, *run.Curve[399])
		}
		return all
	}
	if drawn := results(""); slices.Min(drawn) != 20 || slices.Max(drawn) < 21 {
		t.Errorf("some seeds should be misled, and none should beat the truth: %v", drawn)
	}
	if means := results(" --means"); slices.Max(means) != 20 {
		t.Errorf("got %v", means)
	}
}

func TestABudgetInRecordedTime(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"cache.json": cacheFile()})
	d := attune(t, dir, "compare cache.json --strategies exhaustive,random,mlga --seeds 3 --time 100s --json").comparison()
	for _, run := range d.Runs {
		// The longest trial takes 21 seconds.
		if last := run.Seconds[len(run.Seconds)-1]; last > 100 || last < 79 {
			t.Errorf("%s ended after %v seconds", run.Strategy, last)
		}
	}
	// It takes 20 points of 2 seconds, and then those of 3, beside its own time.
	if seconds := d.Runs[0].Seconds; len(seconds) != 39 || math.Floor(seconds[20]) != 43 {
		t.Errorf("got %v", seconds)
	}
	if s := attune(t, dir, "compare cache.json --strategies auto --seeds 5 --cutoff 0.9 --json").comparison().Summary[0]; s.MethodologyScore == nil || *s.MethodologyScore < 0.2 {
		t.Errorf("got %+v", s)
	}
}

const countingPlugin = `#!/usr/bin/env python3
import attune, helper
def search(run):
    with open("searches", "a") as log:
        log.write("x")
    if helper.FAILS_ON in run.targets:
        raise ValueError("too hard")
    while True:
        run.evaluate(*run.draw(3))
attune.serve_strategy(search)
`

func TestAComparisonIsExtendedAndReportedAgain(t *testing.T) {
	usePython(t, "grpc, google.protobuf")
	dir := need.Files(t, map[string]string{"a.json": cacheFile(), "b.json": cacheFile(), "helper.py": "FAILS_ON = ''"})
	script(t, dir, "mine.py", countingPlugin)
	const args = "compare a.json b.json --budget 10 --json --strategies "
	searches := func() int { return len(read(t, dir, "searches")) }

	attune(t, dir, args+"./mine.py --seeds 2 --html r.html").exits(0)
	extended := attune(t, dir, args+"hill,./mine.py --seeds 3 --out figures").exits(0)
	extended.mustSay("4 of the 12 runs came from the store")
	if searches() != 6 || attune(t, dir, "show 2 --json").exits(0).stdout.String() != extended.stdout.String() {
		t.Errorf("the plugin searched %d times, or the report has changed", searches())
	}
	attune(t, dir, "report --out again").exits(0)
	attune(t, dir, "report --out again").exits(0)
	for _, file := range must(os.ReadDir(filepath.Join(dir, "figures"))) {
		if name := file.Name(); !strings.HasSuffix(name, ".pdf") && read(t, dir, "figures/"+name) != read(t, dir, "again/"+name) {
			t.Errorf("%s differs", name)
		}
	}
	write(t, dir, "again/ranking.pdf", "%PDF mine")
	attune(t, dir, "report --out again").exits(2).mustSay("ranking.pdf was not written by attune")

	// A change to what it imports makes its runs again, and it now fails on one problem.
	write(t, dir, "helper.py", "FAILS_ON = 'b.json'")
	with := attune(t, dir, args+"hill,anneal,./mine.py --seeds 3").comparison()
	without := attune(t, dir, args+"hill,anneal --seeds 3").comparison()
	if len(with.Problems[0].Faults) != 0 || !strings.Contains(with.Problems[1].Faults["./mine.py"], "too hard") || len(with.Runs) != 5*3 {
		t.Errorf("got %+v and %d runs", with.Problems, len(with.Runs))
	}
	if diff := cmp.Diff(with.Summary[3:], without.Summary[2:]); diff != "" {
		t.Error(diff)
	}
}

func TestTrialsAsT4AreAProblemAgain(t *testing.T) {
	t.Parallel()
	const t1 = `{"ConfigurationSpace": {"TuningParameters": [{"Name": "x", "Values": "range(10, 21)"}, {"Name": "y", "Values": "[1, 11]"}],
		"Conditions": [{"Expression": "x // 2 > 5"}]}}`
	dir := need.Files(t, map[string]string{"cache.json": cacheFile(), "t1.json": t1})
	mentionsAll(t, attune(t, dir, "space t1.json").exits(0).stdout.String(), "18 of 22")
	attune(t, dir, "run t1.json").exits(2).mustSay("has no measurements")
	first := attune(t, dir, "run cache.json --strategy exhaustive --json -- space=t1.json maximize=time").result()
	text := attune(t, dir, "trials --t4").exits(0).stdout.String()
	var file struct {
		Results []struct {
			Configuration struct{ X float64 }
			Times         struct{ Compilation, Benchmark float64 }
			Invalidity    string
		}
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil || len(file.Results) != 18 {
		t.Fatal(err, text)
	}
	for _, r := range file.Results {
		if r.Times.Compilation != 1000*r.Configuration.X || r.Times.Benchmark != 1000 || (r.Invalidity == "compile") != (r.Configuration.X == 20) {
			t.Errorf("got %+v", r)
		}
	}
	write(t, dir, "t4.json", text)
	second := attune(t, dir, "run t4.json --strategy exhaustive --json").result()
	if diff := cmp.Diff(first.Targets[0].Best, second.Targets[0].Best); diff != "" || second.Counts.Failed != 2 || first.Targets[0].Best.Params["x"] != 19.0 {
		t.Error(diff, second.Counts)
	}
}

func TestAProblemThatCannotRunLeavesTheOthersTheirReport(t *testing.T) {
	t.Parallel()
	dir := tables(t)
	write(t, dir, "cache.json", cacheFile())
	o := attune(t, dir, "compare up.toml cache.json --strategies hill,random --seeds 6 --time 1m").exits(exitUsage)
	if !strings.Contains(o.stderr.String(), "up.toml: --time needs to know") || !strings.Contains(o.stdout.String(), "from a run that did not finish") {
		t.Errorf("got %s\n%s", &o.stdout, &o.stderr)
	}
}
