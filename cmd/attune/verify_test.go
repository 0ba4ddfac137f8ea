package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
)

const loopExitsProblem = `objective.minimize = "size"
[evaluator]
use = "llvm"
llvm = %s
sources = ["loop-exits.c"]
baseline = "-O0"
phases = ["sroa", "simplifycfg", "instcombine", "unify-loop-exits"]
`

// loopExitsMain prints what count_words does for one exclamation mark.
const loopExitsMain = `#include <stdio.h>
int count_words(int);
int next(void) { return '!'; }
void emit(int x) { printf("%d ", x); }
int main(void) { printf("%d", count_words(3)); }`

func TestARealMiscompileIsLeftOutAndReported(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		dir := cases(t)
		write(t, dir, "main.c", loopExitsMain)
		runs := func(extra, out string) (printed, summary string) {
			write(t, dir, "p.toml", fmt.Sprintf(loopExitsProblem, version)+extra)
			summary = attune(t, dir, "run p.toml --budget 60 -j 1 --out "+out).exits(0).stdout.String()
			need.Output(t, dir, "clang-"+version, "main.c", out+"/loop-exits.o")
			return need.Output(t, dir, filepath.Join(dir, "a.out")), summary
		}
		const right = "0 -1"
		if printed, _ := runs("verify = false", "unchecked"); printed == right {
			t.Fatal("this LLVM does not have the fault")
		}
		printed, summary := runs("", "out")
		mentionsAll(t, summary, "the phase unify-loop-exits changes what count_words does", "That is no proof")
		if printed != right || strings.Contains(summary, "nothing beat") {
			t.Errorf("the winner prints %q\n%s", printed, summary)
		}

		// The report's own commands give the fault again.
		reports, _ := filepath.Glob(filepath.Join(dir, "attune-failures", "*-miscompile-*"))
		for line := range strings.Lines(read(t, reports[0], "README.md")) {
			if arguments, isOpt := strings.CutPrefix(line, "    opt "); isOpt && os.Remove(filepath.Join(reports[0], "after.ll")) == nil {
				need.Output(t, reports[0], "sh", "-c", "opt-"+version+" "+arguments)
			} else if arguments, isAttune := strings.CutPrefix(line, "    attune "); isAttune {
				mentionsAll(t, attune(t, reports[0], arguments).exits(1).stdout.String(), "count_words differs")
			}
		}
		if strings.Contains(read(t, reports[0], "before.ll"), "twice") {
			t.Error("the report has another function too")
		}
		attune(t, reports[0], "equiv before.ll before.ll").exits(0)
		mentionsAll(t, attune(t, reports[0], "equiv before.ll README.md").exits(2).stderr.String(), "cannot read README.md")
	})
}

func TestAFaultOfTheWholeModuleRejectsTheFinalist(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	write(t, dir, "p.toml", `objective.minimize = "size"
evaluator = { use = "llvm", sources = ["loop-exits.c"], baseline = "-O0", phases = ["sroa", "forceattrs -force-attribute=emit:noreturn", "simplifycfg"] }`)
	summary := attune(t, dir, "run p.toml --budget 60 -j 1 --out out").exits(0).stdout.String()
	mentionsAll(t, summary, "emit:noreturn changes what count_words does")
	if strings.Contains(read(t, dir, "out/Makefile"), "noreturn") {
		t.Errorf("the winner has the phase:\n%s", summary)
	}
}

func TestWhatIsNotCheckedIsNamed(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	write(t, dir, "a.c", read(t, dir, "loop-exits.c")+`
#include <setjmp.h>
#include <stdarg.h>
jmp_buf place;
int jumps(void) { if (setjmp(place)) return 3; emit(1); return next(); }
int adds(int n, ...) { va_list list; va_start(list, n); n += va_arg(list, int); va_end(list); return n; }
int pauses(int x) { __asm__ volatile("pause" : "+r"(x)); return x + 1; }
void polls(volatile int *port) { for (;;) if (*port & 4) emit(*port); }
int leaves(int x) { int y = x * 3; __asm__ goto("" :::: out); return y; out: return 1; }
void spins(int x) { int y = x; for (;;) y++; }`)
	run := attune(t, dir, "run a.c --budget 20 -j 1 --json").exits(0)
	var result struct {
		Targets []struct{ Examination core.Examination }
	}
	if err := json.Unmarshal([]byte(run.stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	x := result.Targets[0].Examination
	if !strings.Contains(x.Unchecked["leaves"], "callbr") || x.Unchecked["jumps"]+x.Unchecked["adds"]+x.Unchecked["pauses"]+x.Unchecked["polls"] != "" ||
		x.BlocksRun == 0 || x.BlocksRun >= x.Blocks {
		t.Errorf("got %+v", x)
	}
	mentionsAll(t, attune(t, dir, "show").exits(0).stdout.String(), "not checked", "leaves, in a.c")
}
