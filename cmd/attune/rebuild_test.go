package main

import (
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// benchSource prints its least for an N of 9.
const benchSource = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", (N - 9) * (N - 9)); }\n"

func TestABuildThatNeverRebuildsIsAnError(t *testing.T) {
	need.Program(t, "make")
	const plain = "bench: k.c\n\tcc -DN=$(N) k.c -o bench\n"
	const relinks = ".PHONY: all\nall: k.o\n\tcc k.o -o bench\nk.o: k.c\n\tcc -DN=$(N) -c k.c\n"
	for name, c := range map[string]struct{ makefile, settings string }{
		"plain":                 {plain, "build = ['make', 'N={x}']\nrun = ['./bench']"},
		"with outputs":          {plain, "build = ['make', '-s', 'N={x}']\nrun = ['./bench']\noutputs = ['bench']"},
		"behind scripts":        {plain, "build = ['sh', 'build.sh', '{x}']\nrun = ['sh', 'bench.sh']"},
		"linking stale objects": {relinks, "build = ['make', 'N={x}']\nrun = ['./bench']"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := commandProblem(t, "./bench", c.settings, lowest)
			write(t, dir, "Makefile", c.makefile)
			write(t, dir, "k.c", benchSource)
			write(t, dir, "build.sh", "make -s N=$1")
			for range 2 {
				attune(t, dir, "run p.toml").exits(2).mustSay("evaluator.build", "does not rebuild", "make -B")
			}
		})
	}
}

func TestABuildMayFindSomePointsUpToDate(t *testing.T) {
	need.Program(t, "make")
	// The first eight points are one program.
	const stamped = "bench: k.c n.h\n\tcc -include n.h k.c -o bench\n.PHONY: always\n" +
		"n.h: always\n\techo \"#define N $$(($(N) < 9 ? 0 : $(N)))\" > new.h; cmp -s new.h n.h || cp new.h n.h\n"
	const named = "bench%: k.c\n\tcc -DN=$* k.c -o $@\n"
	for name, c := range map[string]struct{ makefile, settings string }{
		"by a header":        {stamped, "build = ['make', 'N={x}']\nrun = ['./bench']"},
		"a program for each": {named, "build = ['make', 'bench{x}']\nrun = ['./bench{x}']"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := commandProblem(t, "", c.settings, lowest)
			write(t, dir, "Makefile", c.makefile)
			write(t, dir, "k.c", benchSource)
			attune(t, dir, searchAll).finds(9, true)
			attune(t, dir, searchAll+" --no-cache").finds(9, true)
		})
	}
}

func TestTwoTargetsBuildInOneFolder(t *testing.T) {
	// Both write one file, which each must make again after the other.
	dir := need.Files(t, map[string]string{"make.sh": "best=$2" + distance, "p.toml": `
objective.minimize = "value"
evaluator = { use = "command", run = ["cat", "made"], timed = ["value"] }
param = [{ name = "x", min = 1, max = 10 }]
[[target]]
name = "low"
build = ["sh", "-c", "sh make.sh {x} 3 > made"]
[[target]]
name = "high"
build = ["sh", "-c", "sh make.sh {x} 8 > made"]
`})
	for _, limit := range []string{"", " --no-cache --total-budget 20"} {
		targets := attune(t, dir, searchAll+limit).result().Targets
		if targets[0].Best.Params["x"] != 3.0 || targets[1].Best.Params["x"] != 8.0 {
			t.Errorf("got %+v", targets)
		}
	}
}

func TestAnotherLanguageIsToldWhichInputsThereAre(t *testing.T) {
	files := map[string]string{
		"x.rs": "fn main() {}\n",
		"x.o":  "\x7fELF\x02", "x.h": "#pragma once\n", "Makefile": "all:\n\ttrue\n",
	}
	dir := need.Files(t, files)
	for name := range files {
		for _, flags := range []string{"", " -- -O2"} {
			run := attune(t, dir, "run "+name+flags).exits(2)
			run.mustSay(name+" is no input", "C or C++ files", "compile_commands.json", "problem file")
		}
	}
	write(t, dir, "problem", "[evaluator]\nuse = ")
	if got := attune(t, dir, "run problem").exits(2).stderr.String(); !strings.Contains(got, "problem:2") {
		t.Errorf("a problem file's own mistake is not named: %s", got)
	}
}
