package main

import (
	"testing"

	"github.com/attune/attune/internal/need"
)

const onWorkers = searchAll + " --listen 127.0.0.1:0"

// addBystanders puts files beside a problem that no trial reads.
func addBystanders(t *testing.T, dir string) {
	for _, name := range []string{".env", "notes.txt", "data/customers.csv"} {
		put(t, dir, name, "private")
	}
}

func TestWorkersGetOnlyWhatACommandReads(t *testing.T) {
	dir := commandProblem(t, "best=$(sh lib/best.sh); touch data/result$1 || exit"+distance, "", lowest)
	put(t, dir, "lib/best.sh", "cat data/best")
	put(t, dir, "data/best", "3")
	addBystanders(t, dir)
	run := member(t, dir, onWorkers)
	run.finds(3, true)
	run.mustSay("Workers get 4 files") // The fourth is the outline of the folder.
	exports(t, dir, "p.toml", 3)

	// What the workers' tools and variables were cannot be known.
	member(t, dir, onWorkers).finds(3, true)
}

func TestWorkersGetOnlyWhatAPluginReads(t *testing.T) {
	dir := pythonProblem(t)
	addBystanders(t, dir)
	run := member(t, dir, onWorkers)
	run.finds(3, true)
	run.mustSay("Workers get 4 files")
}

func TestWorkersGetOnlyWhatACheckReads(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	sent := func(dir string) string {
		run := member(t, dir, "run p.toml --budget 2 -j 1 --listen 127.0.0.1:0").exits(0)
		return run.awaitSaying(`Workers get \d+ files`)[0]
	}
	dir := need.Files(t, map[string]string{
		"p.toml": "objective.minimize = 'size'\nevaluator = {use = 'llvm', sources = ['p.c'], check = ['{program}']}",
		"p.c":    "#include <stdio.h>\nint main(void) { putchar(getc(fopen(\"sample\", \"r\"))); }\n",
		"sample": "text",
	})
	alone := sent(dir)
	addBystanders(t, dir)
	if got := sent(dir); got != alone {
		t.Errorf("%s, but without the other files: %s", got, alone)
	}
}

func TestAFileThatOnlySomePointsReadMustBeListed(t *testing.T) {
	for _, look := range []string{"cat rare/seven", "cat rare/*"} {
		script := "best=7; if [ $1 = 7 ]; then " + look + " || exit; fi" + distance
		dir := commandProblem(t, script, "", lowest)
		put(t, dir, "rare/seven", "")
		member(t, dir, onWorkers).exits(1).mustSay("a trial needs rare/", "list it in the evaluator's inputs")

		dir = commandProblem(t, script, "inputs = ['rare']", lowest)
		put(t, dir, "rare/seven", "")
		member(t, dir, onWorkers).finds(7, true)
	}
}
