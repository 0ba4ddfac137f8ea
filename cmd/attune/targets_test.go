package main

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

const tablesProblem = `objective.minimize = "ms"
evaluator = { use = "table", metrics = ["ms"] }
[[target]]
name = "old"
file = "old.csv"
[[target]]
name = "new"
FILE = "new.csv"
[[target]]
name = "next"
file = "next.csv"
held_out = true
`

func TestMlgaOnTablesThatDifferInTheirRows(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"p.toml": tablesProblem, "old.csv": "x,ms\n1,1\n2,5\n3,3\n4,9\n", "new.csv": "ms,x\n4,3\n3,2\n1,5\n9,4\n", "next.csv": "x,ms\n3,8\n4,1\n",
	})
	d := attune(t, dir, "run p.toml --strategy mlga --json --out out").result()
	global := d.Shared[len(d.Shared)-1]
	if global.Group != nil || global.Params["x"] != 3.0 || global.Objective != 3.5 || global.HeldOut.Objective != 8 || d.Targets[1].Best.Objective != 1 || d.Targets[2].Trials != 0 {
		t.Errorf("got %+v", d)
	}
	attune(t, dir, "export p.toml --out again").exits(0)
	if got := read(t, dir, "again/attune-winners.toml"); got != read(t, dir, "out/attune-winners.toml") {
		t.Errorf("export gave other winners:\n%s", got)
	}
	if d = attune(t, dir, "run p.toml --strategy hill --start out/attune-winners.toml --budget 1 --store new.db --json").result(); d.Targets[0].Best.Objective != 1 {
		t.Errorf("a search from the winners began with %+v", d.Targets[0].Best)
	}
}

func TestMistakesInTargets(t *testing.T) {
	for more, want := range map[string]string{
		"[[target]]\nfile = 'old.csv'":                        "p.toml:13: target.4: needs a name",
		"[[target]]\nname = 'OLD'":                            `p.toml:14: target.4.name: "OLD" is taken`,
		"[[target]]\nname = 'a.b'\nfile = 'old.csv'\nfil = 1": "p.toml:16: target.a.b.fil: unknown key",
		"[[target]]\nname = 'a'\nuse = 'llvm'":                "p.toml:15: target.4.use: all targets have one evaluator",
	} {
		dir := need.Files(t, map[string]string{"p.toml": tablesProblem + more, "old.csv": "x,ms\n1,1", "new.csv": "x,ms\n1,1", "next.csv": "x,ms\n1,1"})
		mentionsAll(t, attune(t, dir, "run p.toml").exits(2).stderr.String(), want)
	}
}

func TestProgramsAreTunedForTime(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	const main = "#include <stdio.h>\n#include <time.h>\nlong sum(int);\nint main(void) { long more = CLOCK; printf(\"%ld\", sum(1000) + more); }"
	dir := need.Files(t, map[string]string{
		"main.c": main, "sum.c": "long sum(int n) { long s = 0; while (n--) s += n * n % 7; return s; }",
		"p.toml": `evaluator = { use = "llvm", baseline = "-O0", sources = ["main.c", "sum.c"], cflags = ["-DCLOCK=0"] }
objective = { minimize = "seconds", require = "size <= 10 * baseline.size" }
target = [{ name = "one" }, { name = "two", cflags = ["-DCLOCK=1;"], held_out = true }]`,
		"clock.toml": "evaluator = { use = 'llvm', sources = ['main.c', 'sum.c'], cflags = ['-DCLOCK=time(0)'] }\nobjective.minimize = 'seconds'",
	})
	d := attune(t, dir, "run p.toml --strategy mlga --budget 3 --json --out out").result()
	if one, global := d.Targets[0], d.Shared[0]; !d.Checked || one.Race == nil || len(one.Front) == 0 || len(global.Interval) != 2 || math.Abs(math.Log(global.HeldOut.Objective)) > 3 {
		t.Errorf("got %+v", d)
	}
	for name, want := range map[string]string{"one": "2001", "two": "2002"} {
		need.Output(t, dir, "cc", "out/"+name+"/main.o", "out/"+name+"/sum.o")
		if got := need.Output(t, dir, filepath.Join(dir, "a.out")); got != want {
			t.Errorf("%s printed %s", name, got)
		}
	}
	mentionsAll(t, attune(t, dir, "run clock.toml").exits(2).stderr.String(), "differs between two runs of the baseline")
}

func TestALongBlockCountsForItsLength(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{
		"main.c": "#include <stdio.h>\nunsigned mix(unsigned);\n" +
			"int main(void) { unsigned s = 1; for (int i = 0; i < 999; i++) { s = mix(s); for (int j = 0; j < 60; j++) s += j; } printf(\"%u\", s); }",
		"mix.c":  "unsigned mix(unsigned s) {" + strings.Repeat("s = s * 33 ^ s >> 3;", 200) + "return s; }",
		"idle.c": "int idle(void) { return 1; }",
		"p.toml": `evaluator = { use = "llvm", baseline = "-O0", sources = ["main.c", "mix.c", "idle.c"] }
objective.minimize = "seconds"`,
	})
	mentionsAll(t, attune(t, dir, "space p.toml").exits(0).stderr.String(), "only those are searched: mix.c, main.c")
}

func TestOnlyTheSourcesThatRunAreSearchedForTime(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{
		// The work is that of a child, which runs no destructors.
		"main.c": "#include <stdio.h>\n#include <unistd.h>\n#include <sys/wait.h>\nlong sum(int), usage(void);\n" +
			"int main(int n, char **v) { if (fork()) return wait(0) < 0; dprintf(1, \"%ld\", n > 1 ? usage() : sum(3000000)); _exit(0); }",
		"usage.c": "long usage(void) { long s = 0; for (int i = 0; i < 9; i++) s += i; return s; }",
		"sum.c":   "long sum(int n) { long s = 0; while (n--) s += n % 7; return s; }",
		"p.toml": `evaluator = { use = "llvm", baseline = "-O0", sources = ["main.c", "usage.c", "sum.c"] }
objective.minimize = "seconds"`,
	})
	run := attune(t, dir, "run p.toml --budget 2 --json --out out")
	target := run.result().Targets[0]
	mentionsAll(t, run.stderr.String(), "1 of 3 sources do 99% of the check's work, and only those are searched: sum.c")

	var size float64
	for name, isTuned := range map[string]bool{"main": false, "usage": false, "sum": true} {
		need.Output(t, dir, "clang-"+need.LLVM, "-O0", "-c", name+".c")
		if isSame := read(t, dir, name+".o") == read(t, dir, "out/"+name+".o"); isSame == isTuned {
			t.Errorf("%s.o is the baseline's: %v", name, isSame)
		}
		size += need.Size(t, filepath.Join(dir, "out", name+".o"))
	}
	if target.Best.Metrics["size"] != size {
		t.Errorf("the objects have %v bytes, and the report %v", size, target.Best.Metrics["size"])
	}
	need.Output(t, dir, "cc", "out/main.o", "out/usage.o", "out/sum.o")
	if got := need.Output(t, dir, filepath.Join(dir, "a.out")); got != "8999994" {
		t.Errorf("the program printed %s", got)
	}
}
