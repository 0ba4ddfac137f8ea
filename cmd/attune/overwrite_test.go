package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

const (
	smallSource = "int f(int x) { return x * 3 + 1; }\n"
	// usersRules leave a file behind as soon as make reads them.
	usersRules = "$(shell touch ran)\nall:\n"
	smallNest  = "objective.minimize = 'seconds'\n[evaluator]\nuse = 'loopnest'\nnest = 'matmul'\n" +
		"sizes = {M = 8, N = 8, K = 8}\n"
	smallTable = "objective.minimize = 'cost'\n[evaluator]\nuse = 'table'\nfile = 't.csv'\nmetrics = ['cost']\n"
)

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// refusedEarly runs a command that must fail before it opens the store.
func refusedEarly(t *testing.T, dir, args, want string) {
	t.Helper()
	mentionsAll(t, attune(t, dir, args+" --store early.db").exits(2).stderr.String(), want)
	if _, err := os.Stat(filepath.Join(dir, "early.db")); err == nil {
		t.Errorf("%s: the search had begun", args)
	}
}

func TestOnlyTheExportedMakefileIsRun(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{
		"a.c": smallSource, "makefile": usersRules, "GNUmakefile": usersRules, "extra.mk": usersRules,
		"Makefile.sh": usersRules,
	})
	run := prepare(t, dir, "run a.c --budget 2 --out .")
	run.Env = append(run.Env, "MAKEFILES=extra.mk", "MAKEFLAGS=-n")
	_, printed, _ := strings.Cut(run.start().exits(0).stderr.String(), "To build them again: ")
	need.Size(t, filepath.Join(dir, "a.o"))

	// A built-in rule would now remake the Makefile from this file.
	putFile(t, filepath.Join(dir, "Makefile.sh"), usersRules)
	need.Output(t, dir, "env", "MAKEFILES=extra.mk", "sh", "-c", printed)
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the user's rules were read")
	}
}

func TestOutKeepsTheUsersFiles(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{
		"a.c": smallSource, "nest.toml": smallNest, "lib/a.o": "mine", "temporary/phases-0.ir.old": "mine",
		"nest/matmul.o": "mine", "link/other": "mine", "file": "mine",
	})
	if err := os.Symlink("absent", filepath.Join(dir, "link", "a.o")); err != nil {
		t.Fatal(err)
	}
	refusedEarly(t, dir, "run a.c --out lib", "lib/a.o was not written by attune")
	refusedEarly(t, dir, "run a.c --out temporary", "phases-0.ir.old was not written by attune")
	refusedEarly(t, dir, "run a.c --out link", "link/a.o was not written by attune")
	refusedEarly(t, dir, "run nest.toml --out nest", "nest/matmul.o was not written by attune")
	refusedEarly(t, dir, "run a.c --out file/out", "cannot write in file/out")
	refusedEarly(t, dir, "run a.c --out /proc/out", "cannot write in /proc/out")
}

func TestOutTakesAttunesOwnEarlierOutput(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{"a.c": smallSource, "b.c": smallSource, "c.c": smallSource})
	out := filepath.Join(dir, "out")
	attune(t, dir, "run a.c b.c --budget 1 --out out").exits(0)

	// The first release listed no outputs.
	unlisted := regexp.MustCompile(`(?m)^# Writes .*\n`).ReplaceAllString(contentOf(t, out, "Makefile"), "")
	putFile(t, filepath.Join(out, "Makefile"), unlisted)
	attune(t, dir, "export a.c b.c --out out").exits(0)

	// An export that leaves b.c out must not forget whose b.o is.
	attune(t, dir, "run a.c --budget 1 --out out").exits(0)
	attune(t, dir, "run a.c b.c --budget 1 --out out").exits(0)

	putFile(t, filepath.Join(out, "c.o"), contentOf(t, out, "a.o"))
	refusedEarly(t, dir, "run a.c c.c --out out", "out/c.o was not written by attune")
	putFile(t, filepath.Join(out, "a.o"), "mine")
	refusedEarly(t, dir, "run a.c --out out", "out/a.o was not written by attune")
}

func TestBadReportFilesAreRefusedBeforeTheSearch(t *testing.T) {
	dir := need.Files(t, map[string]string{"p.toml": smallTable, "t.csv": "n,cost\n1,2\n2,1\n"})
	refusedEarly(t, dir, "compare p.toml --csv /proc/trials.csv", "cannot write in /proc")
	refusedEarly(t, dir, "compare p.toml --csv t.csv", "t.csv was not written by attune")
	refusedEarly(t, dir, "compare p.toml --csv same --html ./same", "both name")
	refusedEarly(t, dir, "run p.toml --html /proc/page.html", "cannot write in /proc")
	refusedEarly(t, dir, "run p.toml --html t.csv/page.html", "not a directory")
	refusedEarly(t, dir, "run p.toml --out t.csv", "not a directory")
	attune(t, dir, "arm --save /proc/saved program").exits(2).mustSay("cannot write in /proc/saved")
	attune(t, dir, "arm --stats /proc/counts.json program").exits(2).mustSay("cannot write in /proc")
}
