package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/attune/attune/internal/armtest"
	"github.com/attune/attune/internal/need"
)

func cyclesOf(t *testing.T, dir, command string) float64 {
	t.Helper()
	attune(t, dir, "arm --stats counts.json "+command).exits(0)
	var counts struct{ Instructions, Cycles float64 }
	if err := json.Unmarshal([]byte(read(t, dir, "counts.json")), &counts); err != nil || counts.Cycles <= counts.Instructions {
		t.Fatal(counts, err)
	}
	return counts.Cycles
}

func TestArmPassesOnStreamsAndStatus(t *testing.T) {
	dir := need.Files(t, map[string]string{"in.txt": "F", "p.c": `#include <stdio.h>
		int main(int argc, char **argv) {
			for (volatile int i = 0; i < 100000; i++) {}
			if (argc == 1) return *(volatile int *)0;
			printf("%c%c %s\n", getchar(), getc(fopen(argv[1], "r")), argv[2]);
			fputs("said", stderr), fputs("kept", fopen("../out.txt", "w"));
			return 3;
		}`})
	program := armtest.M4.Build(t, "gcc", filepath.Join(dir, "p.c"), "-g")
	run := prepare(t, dir, "arm --profile p.pprof --save saved "+program+" in.txt --stats")
	run.Stdin = strings.NewReader("S")
	if run.start().exits(3); run.stdout.String() != "SF --stats\n" || run.stderr.String() != "said" || read(t, dir, "saved/out.txt") != "kept" {
		t.Errorf("got %q and %q", run.stdout.String(), run.stderr.String())
	}
	top := need.Output(t, dir, "go", "run", "cmd/pprof", "-top", "-lines", "-nodecount=1", "p.pprof")
	if !strings.Contains(top, "Type: cycles") || !strings.Contains(top, "p.c:3") {
		t.Errorf("pprof shows:\n%s", top)
	}
	if said := attune(t, dir, "arm --stats crash.json "+program).exits(139).stderr.String(); !strings.Contains(said, "in main, ldr") || !strings.Contains(read(t, dir, "crash.json"), `"main"`) {
		t.Errorf("got %q", said)
	}
	attune(t, dir, "arm p.c").exits(2)
}

func TestTuneForCortexM4Cycles(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	need.Program(t, armtest.GCC)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/cortex-m4")); err != nil {
		t.Fatal(err)
	}
	first := attune(t, dir, "run problem.toml --budget 40 --json --out out").result()
	again := attune(t, dir, "run problem.toml --budget 40 --json --no-cache -j 1 --store other.db").result()
	got := first.Targets[0]
	if !reflect.DeepEqual(got, again.Targets[0]) || got.Best.Objective >= got.Baseline.Objective || !first.Checked {
		t.Errorf("got %+v, then %+v", got, again.Targets[0])
	}
	need.Output(t, dir, armtest.GCC, "-mcpu=cortex-m4", "--specs=rdimon.specs", "out/logger.o", "-o", "program")
	if cycles := cyclesOf(t, dir, "program"); cycles != got.Best.Objective {
		t.Errorf("the export takes %v cycles, and %v were reported", cycles, got.Best.Objective)
	}
	got = attune(t, dir, "run gcc.toml --budget 4 --json").result().Targets[0]
	need.Output(t, dir, armtest.GCC, "-mcpu=cortex-m4", "--specs=rdimon.specs", "-O2", "logger.c", "-o", "program")
	if cycles := cyclesOf(t, dir, "program"); cycles != got.Baseline.Objective || got.Best.Objective >= cycles {
		t.Errorf("gcc -O2 takes %v cycles; got %+v", cycles, got)
	}
}

func TestWrongSimulatedCandidatesNeverWin(t *testing.T) {
	need.Program(t, armtest.GCC)
	dir := need.Files(t, map[string]string{"p.c": `#include <stdio.h>
		int main(void) {
			if (N == 1) return 0;
			if (N == 2) *(volatile int *)4 = 0;
			for (volatile int i = 0; i < 100 * N || N == 3; i++) {}
			fputc(N == 4, fopen("result", "w"));
			puts("done");
			return N == 5;
		}`, "p.toml": `objective.minimize = "own_cycles"
		param = [{ name = "N", min = 1, max = 7 }]
		[evaluator]
		use = "command"
		build = ["arm-none-eabi-gcc", "--specs=rdimon.specs", "-DN={N}", "p.c", "-o", "{program}"]
		run = ["{program}"]
		model = "sa-110"
		baseline = { N = 7 }`})
	run := attune(t, dir, "run p.toml --strategy exhaustive --json")
	if d := run.result(); d.Targets[0].Best.Params["N"] != 6.0 || d.Counts.Failed != 5 {
		t.Errorf("got %+v", d)
	}
	for _, want := range []string{"was expected", "in main, str", "limit on instructions", `another \"result\"`, "exit status 1"} {
		if !strings.Contains(run.stdout.String(), want) {
			t.Errorf("no failure has %q", want)
		}
	}
}

func TestSimulatedProgramsThatAreBuiltAlready(t *testing.T) {
	dir := need.Files(t, map[string]string{"in1.txt": "a", "in2.txt": "a", "other.txt": "", "p.c": `#include <stdio.h>
		int main(int argc, char **argv) {
			for (volatile int i = 0; i < N; i++) {}
			if (fopen("other.txt", "r")) putchar(getc(fopen(argv[1], "r")));
		}`, "p.toml": `objective.minimize = "cycles"
		param = [{ name = "V", min = 1, max = 2 }]
		evaluator = { use = "command", run = ["fw{V}", "in{V}.txt"], model = "sa-110", baseline = { V = 1 } }`})
	build := func(name, n string) {
		need.Output(t, dir, armtest.GCC, "--specs=rdimon.specs", "-DN="+n, "p.c", "-o", name)
	}
	build("fw1", "500")
	build("fw2", "900")
	if said := attune(t, dir, "run p.toml").exits(2).stderr.String(); !strings.Contains(said, `looked for "other.txt"`) {
		t.Errorf("got %q", said)
	}
	if err := os.WriteFile(filepath.Join(dir, "p.toml"), []byte(strings.Replace(read(t, dir, "p.toml"), "model", `inputs = ["other.txt"], model`, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	attune(t, dir, "run p.toml").exits(0)
	build("fw2", "1")
	if got := attune(t, dir, "run p.toml --json").result().Targets[0]; got.Best.Params["V"] != 2.0 {
		t.Errorf("after a rebuild, got %+v", got)
	}
}
