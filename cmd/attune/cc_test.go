package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/audit"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/winners"
)

const clang = "clang-" + need.LLVM

// cases returns a folder with the programs on which a search once went wrong.
func cases(t *testing.T) string {
	need.Program(t, clang)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../evaluators/llvm/testdata/cases")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// setWinner writes the winners file of a source, with a sequence that no guard has seen.
func setWinner(t *testing.T, dir, source, flags, sequence string) {
	t.Helper()
	attune(t, dir, fmt.Sprintf("run %s --budget 1 --out out -- %s", source, flags)).exits(0)
	file, err := winners.Read(filepath.Join(dir, "out", winners.Name))
	if err != nil {
		t.Fatal(err)
	}
	winner := &file.Winners[0]
	winner.Baseline, winner.Point = false, winners.Point{Sequence: strings.Fields(sequence)}
	winner.Sources[0].AfterBaseline = false
	text, err := file.Text()
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, winners.Name, string(text))
}

// keepsCompilersObject runs a command plainly and through attune cc, and returns the note.
func keepsCompilersObject(t *testing.T, dir, command string) string {
	t.Helper()
	need.Output(t, dir, "sh", "-c", command+" -o kept.o")
	plain := read(t, dir, "kept.o")
	said := attune(t, dir, "cc "+command+" -o kept.o").exits(0).stderr.String()
	if read(t, dir, "kept.o") != plain {
		t.Errorf("%s: the object is not the compiler's\n%s", command, said)
	}
	return said
}

func writeDatabase(t *testing.T, dir string, commands map[string]string) {
	var entries []map[string]string
	for _, file := range slices.Sorted(maps.Keys(commands)) {
		entries = append(entries, map[string]string{"directory": dir, "file": file, "command": commands[file]})
	}
	text, err := json.Marshal(entries)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "compile_commands.json", string(text))
}

func writeScript(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+text+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
}

func TestWinnersBehaveAsTheirBaselines(t *testing.T) {
	long := strings.Repeat("x", 36)
	for _, c := range []struct{ source, flags, link, args, want string }{
		{"self-address.c", "-Oz", "self-address-main.c", "", "blink 6\npoll_keys 7\nexit status 0"},
		{"fortify.c", "-Oz -D_FORTIFY_SOURCE=2", "", "g " + long, "buffer overflow detected"},
		{"canary.c", "-Oz -fstack-protector-strong -fcf-protection", "", long, "stack smashing detected"},
		{"deep-stack.c", "-Oz", "", "", "key 2500\nexit status 0"},
		{"tail-calls.c", "-Oz", "", "", "eexit status 0"},
		{"tree-walk.c", "-O2", "", "", "1000000\nexit status 0"},
		{"absent.c", "-Oz", "", "", "done\nexit status 0"},
		{"ram-functions.c", "--target=thumbv6m-none-eabi -Os", "", "", ""},
	} {
		t.Run(c.source, func(t *testing.T) {
			t.Parallel()
			dir := cases(t)
			best := attune(t, dir, fmt.Sprintf("run %s --budget 30 -j 1 --json --out . -- %s", c.source, c.flags)).result().Targets[0].Best
			compile := fmt.Sprintf("%s %s -fstack-usage -c %s -o ", clang, c.flags, c.source)
			need.Output(t, dir, strings.Fields(compile+"plain.o")...)
			said := attune(t, dir, "cc "+compile+"tuned.o").exits(0).stderr.String()
			if size := need.Size(t, filepath.Join(dir, "tuned.o")); size != best.Objective || said != "" {
				t.Errorf("built %v bytes, but reported %v\n%s", size, best.Objective, said)
			}
			objdump := "objdump"
			if c.want == "" {
				objdump = need.Program(t, "arm-none-eabi-objdump")
			}
			if faults := audit.Compare(audited(t, objdump, dir, "plain.o"), audited(t, objdump, dir, "tuned.o")); faults != nil {
				t.Error(faults)
			}
			if c.want == "" {
				return
			}
			need.Output(t, dir, strings.Fields(clang+" tuned.o "+c.link)...)
			program := exec.Command(filepath.Join(dir, "a.out"), strings.Fields(c.args)...)
			output, _ := program.CombinedOutput() // The status is part of what is compared.
			mentionsAll(t, fmt.Sprint(string(output), program.ProcessState), c.want)
		})
	}
}

func audited(t *testing.T, objdump, dir, name string) *audit.Object {
	t.Helper()
	o, err := audit.Read(objdump, filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAProblemCanBoundTheStack(t *testing.T) {
	dir := cases(t)
	problem := "evaluator = { use = 'llvm', sources = ['two-buffers.c'] }\nobjective = { minimize = 'size', require = 'stack <= %d' }"
	write(t, dir, "roomy.toml", fmt.Sprintf(problem, 4096))
	write(t, dir, "tight.toml", fmt.Sprintf(problem, 2048))
	mentionsAll(t, attune(t, dir, "run roomy.toml --budget 9").exits(0).stdout.String(), "stack 30")
	mentionsAll(t, attune(t, dir, "run tight.toml --budget 9").exits(1).stdout.String(), "does not meet stack <= 2048")
}

func TestAWinnerThatBreaksAGuardIsNotBuilt(t *testing.T) {
	for _, c := range []struct{ source, flags, sequence, want string }{
		{"self-address.c", "-Oz", "sroa mergefunc", "mergefunc is not safe"},
		{"self-compare.c", "-Oz", "sroa mergefunc", "mergefunc is not safe"},
		{"fortify.c", "-Oz -D_FORTIFY_SOURCE=2", "lower-constant-intrinsics sroa inline instcombine", "has lost a call of __"},
		{"fortify-read.c", "-Oz -D_FORTIFY_SOURCE=3", "inline sroa instcombine", "tune again"},
		{"tree-walk.c", "-O2", "sroa simplifycfg instcombine", "a recursive call in total"},
		{"tree-walk.c", "-O2", "sroa simplifycfg instcombine tailcallelim", "tune again"},
		{"deep-stack.c", "-Oz", "sroa instcombine inline:show", "a recursive call in walk"},
		{"ram-functions.c", "--target=thumbv6m-none-eabi -Os", "sroa", "now uses send"},
	} {
		t.Run(c.source, func(t *testing.T) {
			t.Parallel()
			dir := cases(t)
			setWinner(t, dir, c.source, c.flags, c.sequence)
			mentionsAll(t, keepsCompilersObject(t, dir, fmt.Sprint(clang, " ", c.flags, " -c ", c.source)), "built without its winner", c.want)
		})
	}
}

func TestTheOutlinerNeverRunsTwice(t *testing.T) {
	t.Parallel()
	const flags = "--target=thumbv7em-none-eabi -Oz"
	dir := cases(t)
	if out := attune(t, dir, "space ram-functions.c -- "+flags).exits(0).stdout.String(); strings.Contains(out, "reruns") || !strings.Contains(out, "outliner") {
		t.Error(out)
	}
	setWinner(t, dir, "ram-functions.c", flags, "baseline")
	write(t, dir, winners.Name, strings.Replace(read(t, dir, winners.Name), "[[winner]]", "[[winner]]\nparams = { machine-outliner-reruns = '2' }", 1))
	mentionsAll(t, keepsCompilersObject(t, dir, clang+" "+flags+" -c ram-functions.c"), "machine-outliner-reruns is not safe")
}

// The release f6169cd wrote this file, from the commands of this test.
func TestTheReleasesWinnersFile(t *testing.T) {
	dir := cases(t)
	version := need.Output(t, "", clang, "-dumpversion")
	write(t, dir, winners.Name, strings.Replace(read(t, "testdata", "winners-format-1.toml"), "19.1.7", strings.TrimSpace(version), 1))
	mentionsAll(t, keepsCompilersObject(t, dir, clang+" -Oz -c self-address.c"), "mergefunc is not safe")
	mentionsAll(t, keepsCompilersObject(t, dir, "arm-none-eabi-gcc -Os -c gcc-attribute.c"), "is gcc")

	need.Output(t, dir, clang, "-Oz", "-c", "inline-variable.cpp", "-o", "plain.o")
	said := attune(t, dir, "cc "+clang+" -Oz -c inline-variable.cpp -o tuned.o").exits(0).stderr.String()
	if said != "" || need.Size(t, filepath.Join(dir, "tuned.o")) >= need.Size(t, filepath.Join(dir, "plain.o")) {
		t.Errorf("a sound winner was not built: %s", said)
	}
}

func TestOnlyTheWinnersClangIsReplaced(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	need.Program(t, "ccache")
	gcc := need.Program(t, "arm-none-eabi-gcc")
	writeScript(t, dir, "gcc", "exec "+gcc+` "$@"`)
	writeScript(t, dir, "clang", "exec "+gcc+` "$@"`)
	writeScript(t, dir, "arm-zephyr-eabi-gcc", "exec "+gcc+` "$@"`)
	setWinner(t, dir, "gcc-attribute.c", "-Os -w", "sroa loop-deletion")
	for _, compiler := range []string{
		"arm-none-eabi-gcc", "./gcc", "./clang", "./arm-zephyr-eabi-gcc", "gcc -fsingle-precision-constant",
		"env CCACHE_DIR=cache ccache arm-none-eabi-gcc -specs nano.specs",
	} {
		mentionsAll(t, keepsCompilersObject(t, dir, compiler+" -Os -c gcc-attribute.c"), "is gcc", "only for what clang builds")
	}
	setWinner(t, dir, "gcc-mangling.cpp", "-Os", "sroa inline")
	mentionsAll(t, keepsCompilersObject(t, dir, "arm-none-eabi-g++ -Os -c gcc-mangling.cpp"), "is gcc")
}

// A compiler's name says nothing: this clang is called gcc, and adds a target and a level.
func TestAProjectIsBuiltByItsOwnCompilers(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	need.Program(t, "ccache")
	writeScript(t, dir, "gcc", "exec "+clang+` --target=thumbv7m-none-eabi -Os "$@"`)
	writeScript(t, dir, "checking", "exec "+clang+` -fsanitize=address "$@"`)
	commands := map[string]string{
		"self-address.c":  "env CCACHE_DIR=cache ccache ./gcc -c self-address.c",
		"absent.c":        clang + " -c absent.c",
		"deep-stack.c":    "./checking -Oz -c deep-stack.c",
		"gcc-attribute.c": "arm-none-eabi-gcc -Os -c gcc-attribute.c",
	}
	writeDatabase(t, dir, commands)
	run := attune(t, dir, "run compile_commands.json --budget 9 --json --out out")
	targets := run.result().Targets
	mentionsAll(t, run.stderr.String(), "gcc-attribute.c is not tuned", "is gcc 1", "deep-stack.c is not tuned", "-fsanitize=address")
	if len(targets) != 2 {
		t.Fatalf("got %+v", targets)
	}
	for _, target := range targets {
		object := filepath.Join(dir, strings.TrimSuffix(target.Name, ".c")+".o")
		need.Output(t, dir, strings.Fields(commands[target.Name])...)
		before := need.Size(t, object)
		attune(t, dir, "cc --winners out/attune-winners.toml "+commands[target.Name]).exits(0)
		if after := need.Size(t, object); before != target.Baseline.Objective || after != target.Best.Objective || after >= before {
			t.Errorf("%s goes from %v to %v bytes, but attune reported %+v", target.Name, before, after, target)
		}
	}

	writeDatabase(t, dir, map[string]string{"gcc-attribute.c": commands["gcc-attribute.c"]})
	mentionsAll(t, attune(t, dir, "run compile_commands.json --budget 2").exits(0).stdout.String(), "for arm-none-eabi")
}

func TestAResponseFileIsItsContents(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	setWinner(t, dir, "self-address.c", "-O2", "sroa early-cse")
	write(t, dir, "all", "-O2 -c\r\n@source")
	write(t, dir, "source", "'self-address.c'")
	write(t, dir, "checked", "-fsanitize=address")
	write(t, dir, "other", "-O1")
	attune(t, dir, "cc "+clang+" -O2 -c self-address.c -o direct.o").exits(0)
	attune(t, dir, "cc "+clang+" @all").exits(0)
	need.Output(t, dir, clang, "@all", "-o", "plain.o")
	if tuned := read(t, dir, "self-address.o"); tuned != read(t, dir, "direct.o") || tuned == read(t, dir, "plain.o") {
		t.Error("the winner was not built from a response file")
	}
	mentionsAll(t, keepsCompilersObject(t, dir, clang+" @all @checked"), "-fsanitize=address")
	mentionsAll(t, keepsCompilersObject(t, dir, clang+" @all --config=./checked"), "-fsanitize=address")
	mentionsAll(t, keepsCompilersObject(t, dir, clang+" @all @other"), "has changed")
}

func TestFilesBesideTheObjectDescribeIt(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	setWinner(t, dir, "two-buffers.c", "-O0", "sroa instcombine")
	attune(t, dir, "cc "+clang+" -O0 -fstack-usage -c two-buffers.c -o tuned.o").exits(0)
	// This main saves registers, and takes no more from the stack pointer.
	listing := need.Output(t, dir, "objdump", "--disassemble=main", "tuned.o")
	want := fmt.Sprintf("two-buffers.c:5:main\t%d\tstatic\n", 8*strings.Count(listing, "\tpush "))
	need.Output(t, dir, clang, "-O0", "-fstack-usage", "-c", "two-buffers.c", "-o", "plain.o")
	if mentionsAll(t, read(t, dir, "tuned.su"), want); strings.Contains(read(t, dir, "plain.su"), want) {
		t.Error("the winner should have another frame than the compiler's object")
	}
	for _, flag := range []string{"-save-temps", "-fsave-optimization-record", "-gsplit-dwarf"} {
		mentionsAll(t, keepsCompilersObject(t, dir, clang+" -O0 -c two-buffers.c -g "+flag), flag)
	}
}

func TestTheCompilersObjectIsNotOverwrittenInPlace(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	need.Program(t, "ccache")
	setWinner(t, dir, "self-address.c", "-O2", "sroa early-cse")
	need.Output(t, dir, clang, "-O2", "-c", "self-address.c", "-o", "plain.o")
	writeScript(t, dir, "linking", clang+` "$@" && if [ -f self-address.o ] && [ ! -f copy.o ]; then ln self-address.o copy.o; fi`)
	attune(t, dir, "cc ./linking -O2 -c self-address.c").exits(0)
	if plain := read(t, dir, "plain.o"); read(t, dir, "copy.o") != plain || read(t, dir, "self-address.o") == plain {
		t.Error("a hard link to the compiler's object has changed, or the winner was not built")
	}
	cached := "env CCACHE_DIR=cache CCACHE_HARDLINK=1 ccache " + clang + " -O2 -c self-address.c -o cached.o"
	attune(t, dir, "cc "+cached).exits(0)
	if need.Output(t, dir, strings.Fields(cached)...); read(t, dir, "cached.o") != read(t, dir, "plain.o") {
		t.Error("ccache's copy is spoilt")
	}
}
