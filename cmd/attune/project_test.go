package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/paths"
)

// ledger copies the CMake example, and lets the programs that a test starts find attune.
func ledger(t *testing.T) string {
	need.Program(t, "clang-"+need.LLVM)
	dir := filepath.Join(t.TempDir(), "a checkout")
	self, err := os.Executable()
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("../../examples/cmake"))
	}
	if err != nil || os.RemoveAll(filepath.Join(dir, "build")) != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if err := os.Symlink(self, filepath.Join(bin, "attune")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("CC", clang)
	t.Setenv("CXX", "clang++-"+need.LLVM)
	t.Setenv("CFLAGS", "-Oz")
	t.Setenv("CXXFLAGS", "-Oz")
	t.Setenv(actAsAttune, "1")
	t.Setenv("ATTUNE_LLVM", need.LLVM)
	return dir
}

const launchers = "-DCMAKE_C_COMPILER_LAUNCHER=attune;cc"

func TestACMakeProjectKeepsItsWinners(t *testing.T) {
	dir := ledger(t)
	need.Output(t, dir, "cmake", "-B", "build")
	need.Output(t, dir, "cmake", "--build", "build")
	d := attune(t, dir, "run problem.toml --total-budget 24 --json --out out").result()
	entry := d.Targets[1]
	if !d.Checked || len(d.Targets) != 3 || entry.Name != "entry.c" || entry.Best.Objective >= entry.Baseline.Objective {
		t.Fatalf("got %+v", d)
	}

	other := ledger(t)
	winners := read(t, dir, "out/attune-winners.toml")
	write(t, other, "attune-winners.toml", winners)
	write(t, other, "entry.c", "/* A comment changes nothing. */\n"+read(t, other, "entry.c"))
	need.Output(t, other, "cmake", "-B", "build", "-G", "Ninja", launchers, strings.Replace(launchers, "_C_", "_CXX_", 1))
	build := func() string { return need.Output(t, other, "cmake", "--build", "build") }
	size := func() float64 { return need.Size(t, filepath.Join(other, "build/CMakeFiles/ledger.dir/entry.c.o")) }
	// assert's message holds the path, which is as long in both checkouts.
	if said := build(); strings.Contains(said, "note:") || size() != entry.Best.Objective {
		t.Errorf("got %v bytes, want %v\n%s", size(), entry.Best.Objective, said)
	}
	need.Output(t, other, "ctest", "--test-dir", "build")

	header := read(t, other, "ledger.h")
	write(t, other, "ledger.h", strings.Replace(header, "[16]", "[24]", 1)+"\n#warning take care\n")
	mentionsAll(t, build(), "entry.c has changed in 1 function", "warning: take care")
	write(t, other, "ledger.h", header)
	write(t, other, "attune-winners.toml", strings.Replace(winners, "llvm = '"+need.LLVM+".", "llvm = '"+need.LLVM+".9", 1))
	if mentionsAll(t, build(), "that is for LLVM "+need.LLVM+".9"); size() != entry.Baseline.Objective {
		t.Errorf("with another LLVM, the object has %v bytes", size())
	}
	mentionsAll(t, attune(t, other, "cc -c -Dlong=( entry.c").exits(1).stderr.String(), "error:")
}

func TestACheckThatIgnoresTheWinnersIsRefused(t *testing.T) {
	dir := ledger(t)
	need.Output(t, dir, "cmake", "-B", "build", "-G", "Ninja")
	mentionsAll(t, attune(t, dir, "run problem.toml --budget 1").exits(2).stderr.String(), "did not test attune's", "attune cc")
	write(t, dir, "idle.toml", "objective.minimize = 'size'\nevaluator = { use = 'llvm', compile_commands = 'build/compile_commands.json', check = ['true'] }")
	mentionsAll(t, attune(t, dir, "run idle.toml --budget 1").exits(2).stderr.String(), "build before it tests")
}

func TestDatabasesOfMesonAndBear(t *testing.T) {
	dir := ledger(t)
	write(t, dir, "meson.build", "project('p', 'c')\nboth_libraries('l', 'money.c', c_args: '-DTEXT=\"a b\"')\nexecutable('e', 'money.c', pie: false, c_args: '-fno-pic')")
	need.Output(t, dir, "meson", "setup", "m", "--buildtype=release")
	if d := attune(t, dir, "run m/compile_commands.json --budget 1 --json").result(); len(d.Targets) != 2 || d.Targets[1].Name != "money.c#2" {
		t.Errorf("got %+v", d)
	}

	write(t, dir, "start.S", ".text\n")
	write(t, dir, "gone.c", "int gone;")
	write(t, dir, "build.sh", "gcc -c start.S gone.c && gcc -fconserve-stack -c entry.c && $CC -Os -Werror -Wall -c money.c")
	need.Output(t, dir, "bear", "--", "sh", "build.sh")
	if err := os.Remove(filepath.Join(dir, "gone.c")); err != nil {
		t.Fatal(err)
	}
	run := attune(t, dir, "run compile_commands.json --budget 1 --json")
	if d := run.result(); len(d.Targets) != 1 || d.Targets[0].Name != "money.c" {
		t.Errorf("got %+v", d)
	}
	mentionsAll(t, run.stderr.String(), "start.S is not tuned", "gone.c is not tuned", "entry.c is not tuned", "is gcc")
}

func TestOnlyTheBuildThatWasTunedGetsTheWinner(t *testing.T) {
	dir := ledger(t)
	attune(t, dir, "run money.c --budget 12 --out .").exits(0)
	write(t, dir, "flags", "-fstack-protector-all")
	if err := os.WriteFile(filepath.Join(dir, "wrapper"), []byte("#!/bin/sh\necho wrapped >&2; exec clang-"+need.LLVM+` "$@"`), 0o777); err != nil {
		t.Fatal(err)
	}
	tuned := need.Size(t, filepath.Join(dir, "money.o"))
	for flags, wins := range map[string]bool{"-Oz": true, "-Os": true, "-O0": false, "-Oz @flags": false, "-Oz -g -gsplit-dwarf": false} {
		said := attune(t, dir, "cc ./wrapper -c money.c --output=m.o "+flags).exits(0).stderr.String()
		if size := need.Size(t, filepath.Join(dir, "m.o")); strings.Contains(said, "note:") == wins || (size == tuned) != wins || !strings.Contains(said, "wrapped") {
			t.Errorf("%s gives %v bytes, and the winner has %v\n%s", flags, size, tuned, said)
		}
	}
}

func TestPrecompiledHeadersAndDollars(t *testing.T) {
	dir := ledger(t)
	more := "target_precompile_headers(ledger PRIVATE ledger.h)\ntarget_compile_definitions(ledger PRIVATE [[UNIT=\"a$b\"]])\n"
	write(t, dir, "CMakeLists.txt", read(t, dir, "CMakeLists.txt")+more)
	write(t, dir, "money.c", read(t, dir, "money.c")+"const char unit[] = UNIT;\n")
	write(t, dir, "ledger.h", "#pragma once\n"+read(t, dir, "ledger.h"))
	need.Output(t, dir, "cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", launchers)
	need.Output(t, dir, "cmake", "--build", "build", "--target", "ledger")
	write(t, dir, "p.toml", "objective.minimize = 'size'\nevaluator = { use = 'llvm', compile_commands = 'build/compile_commands.json', sources = ['money.c'] }")
	money := attune(t, dir, "run p.toml --budget 3 --json --out out").result().Targets[0]
	write(t, dir, "attune-winners.toml", read(t, dir, "out/attune-winners.toml"))
	said := need.Output(t, dir, "sh", "-c", "cmake --build build --target ledger --clean-first 2>&1")
	const object = "build/CMakeFiles/ledger.dir/money.c.o"
	if size := need.Size(t, filepath.Join(dir, object)); size != money.Best.Objective || size >= money.Baseline.Objective {
		t.Errorf("got %v bytes for %+v\n%s", size, money, said)
	}
	mentionsAll(t, read(t, dir, "out/money.o"), "a$b\x00")

	// Meson names only the precompiled file.
	need.Output(t, dir, clang, "-O2", "-x", "c-header", "ledger.h", "-o", "ledger.pch")
	write(t, dir, "bare.c", "int width(void) { return sizeof(struct entry); }")
	attune(t, dir, "run bare.c --budget 1 -- -O2 -include-pch ledger.pch").exits(0)
}

// The check pauses at one of its runs: on the baseline, on spoilt objects, or on the winners.
func TestAKilledCheckLeavesTheBuildUsable(t *testing.T) {
	for _, c := range []struct {
		generator string
		run       int
		signal    syscall.Signal
	}{{"Unix Makefiles", 2, syscall.SIGKILL}, {"Unix Makefiles", 3, syscall.SIGHUP}, {"Ninja", 3, syscall.SIGKILL}} {
		dir := ledger(t)
		configure := []string{"cmake", "-B", "build", "-G", c.generator}
		if c.generator == "Ninja" {
			configure = append(configure, launchers)
		}
		need.Output(t, dir, configure...)
		need.Output(t, dir, "cmake", "--build", "build")
		own := read(t, dir, "build/balance")
		writeScript(t, dir, "check", fmt.Sprintf(`cmake --build build; status=$?; echo >> runs
if [ $(wc -l < runs) = %d ]; then echo $PPID > pid; mv pid paused; sleep 600; fi; exit $status`, c.run))
		write(t, dir, "p.toml", "objective.minimize = 'size'\n[evaluator]\nuse = 'llvm'\ncompile_commands = 'build/compile_commands.json'\nsources = ['*.c']\ncheck = ['./check']")
		run := attune(t, dir, "run p.toml --budget 9")
		need.Eventually(t, "the check pauses", func() bool { return paths.IsFile(filepath.Join(dir, "paused")) })
		evaluator, err := strconv.Atoi(strings.TrimSpace(read(t, dir, "paused")))
		// Nothing is left alive to clean up.
		if err := errors.Join(err, run.Process.Signal(c.signal), syscall.Kill(-evaluator, syscall.SIGKILL)); err != nil && !errors.Is(err, syscall.ESRCH) {
			t.Fatal(err)
		}
		_ = run.Wait() // It was killed.
		need.Gone(t, evaluator)
		if need.Output(t, dir, "cmake", "--build", "build"); read(t, dir, "build/balance") != own {
			t.Errorf("%+v: the next build does not give the user's own program", c)
		}
	}
}

// make does not rebuild a secondary file that is merely missing.
func TestAMakefileWithSecondaryObjectsIsLeftUsable(t *testing.T) {
	for _, killed := range []bool{false, true} {
		dir := cases(t)
		compile := clang + " -O2 -c self-address.c"
		write(t, dir, "Makefile", ".SECONDARY:\nprogram: lib.a\n\t"+clang+" self-address-main.c lib.a -o $@\n"+
			"lib.a: self-address.o\n\tar rcs $@ $^\nself-address.o: self-address.c\n\t"+compile+"\n")
		writeDatabase(t, dir, map[string]string{"self-address.c": compile})
		need.Output(t, dir, "make")
		own := read(t, dir, "program")
		writeScript(t, dir, "check", fmt.Sprintf("make && ./program && exit\nif %v; then touch paused; sleep 600; fi; exit 1", killed))
		write(t, dir, "p.toml", "objective.minimize = 'size'\nevaluator = { use = 'llvm', compile_commands = '.', check = ['./check'] }")
		run := attune(t, dir, "run p.toml --budget 9")
		if killed {
			need.Eventually(t, "the check pauses", func() bool { return paths.IsFile(filepath.Join(dir, "paused")) })
			_, _ = run.Process.Kill(), run.Wait()
		} else {
			run.exits(0)
		}
		need.Eventually(t, "the object is back", func() bool { return !paths.IsFile(filepath.Join(dir, "self-address.o.attune-spare")) })
		if need.Output(t, dir, "make"); read(t, dir, "program") != own {
			t.Errorf("killed %v: the next build does not give the user's own program", killed)
		}
	}
}
