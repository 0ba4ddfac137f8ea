package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/attune/attune/internal/need"
)

const searchInTurn = "run p.toml --json --strategy exhaustive -j 1"

func TestAFileThatTrialsHandOnIsAnInput(t *testing.T) {
	// The best x is 3 until the user changes conf. That leaves the old winner's own result as it was.
	const end = "\n[ $1 = \"$better\" ] && echo -1 && exit; best=3" + distance
	for name, c := range map[string]struct{ script, before, after string }{
		"touched":          {script: "touch conf; . ./conf", after: "better=8"},
		"edited by sed":    {script: "sed -i s/^x=.*/x=$1/ conf; . ./conf", before: "x=0\n", after: "x=3\nbetter=8\n"},
		"kept as a cache":  {script: "[ -e conf ] && . ./conf; echo better=$better x=$1 > new; mv new conf", after: "better=8"},
		"touched, removed": {script: "better=8; [ -f conf ] && touch conf && . ./conf", before: "better=0"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := commandProblem(t, c.script+end, "", lowest)
			if c.before != "" {
				write(t, dir, "conf", c.before)
			}
			attune(t, dir, searchInTurn).finds(3, true)
			attune(t, dir, searchInTurn).finds(3, false)
			exports(t, dir, "p.toml", 3)

			if err := os.Remove(filepath.Join(dir, "conf")); err != nil {
				t.Fatal(err)
			}
			if c.after != "" {
				write(t, dir, "conf", c.after)
			}
			attune(t, dir, "export p.toml --out out").exits(1).mustSay("conf has changed")
			attune(t, dir, searchInTurn).finds(8, true)
			attune(t, dir, searchInTurn).finds(8, false)
		})
	}
}

func TestAChangeToCMakesCacheIsMeasuredAgain(t *testing.T) {
	need.Program(t, "cmake")
	dir := commandProblem(t, "", "build = ['cmake', '-B', 'build', '-DN={x}']\nrun = ['cat', 'build/value']", lowest)
	write(t, dir, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.20)
project(p NONE)
set(T 2 CACHE STRING "")
math(EXPR value "(${N} - ${T}) * (${N} - ${T})")
file(WRITE ${CMAKE_BINARY_DIR}/value ${value})
`)
	attune(t, dir, searchAll).finds(2, true)
	attune(t, dir, searchAll).finds(2, false)
	need.Output(t, dir, "cmake", "-B", "build", "-DT=5")
	attune(t, dir, "export p.toml --out out").exits(1).mustSay("build/CMakeCache.txt has changed")
	attune(t, dir, searchAll).finds(5, true)
}

func TestWhatATrialWritesForItselfIsNoInput(t *testing.T) {
	dir := commandProblem(t, "best=3"+distance, "build = ['sh', '-c', 'sh bench.sh {x} > made']\nrun = ['cat', 'made']", lowest)
	attune(t, dir, searchAll).finds(3, true)
	write(t, dir, "made", "by hand")
	exports(t, dir, "p.toml", 3)
	attune(t, dir, searchAll).finds(3, false)
}

func TestAKilledRunResumesThoughItHasRewrittenAFile(t *testing.T) {
	const script = "[ -e conf ] && . ./conf; echo x=$1 > new; mv new conf\n" +
		"if [ $1 = 6 ] && mkdir hung; then sleep 1; mkdir stored; sleep 600; fi; best=3"
	dir := commandProblem(t, script+distance, "", lowest)
	attune(t, dir, searchInTurn+" --budget 4").exits(0)
	run := attune(t, dir, searchInTurn)
	need.Eventually(t, "the trials are stored", func() bool {
		_, err := os.Stat(filepath.Join(dir, "stored"))
		return err == nil
	})
	_ = run.Process.Kill()
	_ = run.Wait()
	if d := attune(t, dir, searchInTurn).result(); d.Counts.Attempted < 4 {
		t.Errorf("got %+v", d.Counts)
	}
}

// after starts attune from a shell that first runs a command.
func after(t *testing.T, dir, command, args string) *invocation {
	i := prepare(t, dir, args)
	i.Args = append([]string{"sh", "-c", command + `; exec "$@"`, "sh"}, i.Args...)
	i.Path = "/bin/sh"
	return i.start()
}

func TestOtherLimitsAreMeasuredAgain(t *testing.T) {
	commands := []string{"ulimit -Ss 4000", "ulimit -Sn 200", "umask 071"}
	if runtime.GOOS == "linux" && runtime.NumCPU() > 1 {
		need.Program(t, "taskset")
		commands = append(commands, `taskset -pc $(taskset -pc $$ | grep -o '[0-9]*$') $$ > /dev/null`)
	}
	dir := commandProblem(t, "best=3"+distance, "", lowest)
	after(t, dir, ":", searchInTurn).finds(3, true)
	for _, command := range commands {
		after(t, dir, command, searchInTurn).finds(3, true)
	}
	after(t, dir, ":", searchInTurn).finds(3, false)
}

func TestAReplayedWinnerThatMeasuresDifferentlyStartsANewSearch(t *testing.T) {
	// The time of a file is not compared, so nothing but the winner's own result tells of the change.
	const unseen = "best=3; [ second -nt first ] && best=8\n"
	for name, script := range map[string]string{
		"another objective": unseen,
		"a failure":         unseen + "[ $best$1 = 83 ] && exit 1",
	} {
		t.Run(name, func(t *testing.T) {
			dir := commandProblem(t, script+distance, "", lowest)
			need.Output(t, dir, "touch", "-t", "200001010000", "first", "second")
			attune(t, dir, searchAll).finds(3, true)
			need.Output(t, dir, "touch", "second")
			again := attune(t, dir, searchAll+" --out out")
			again.finds(8, true)
			again.mustSay("Measuring again: a stored winner gave another result")
			exports(t, dir, "p.toml", 8)
			if d := attune(t, dir, searchAll).result(); d.Counts.Attempted < 9 {
				t.Errorf("the new search is not replayed: %+v", d.Counts)
			}
		})
	}
}
