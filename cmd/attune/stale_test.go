package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/attune/attune/internal/need"
)

const searchAll = "run p.toml --json --strategy exhaustive -j 2"

// distance is the end of a script whose best x is the value of the variable best.
const distance = "\necho $((($1 - best) * ($1 - best)))\n"

// put writes a file that can be run, and makes its folder.
func put(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777); err != nil {
		t.Fatal(err)
	}
	script(t, dir, name, content)
}

// withEnv starts attune with more variables.
func withEnv(t *testing.T, dir, args string, env ...string) *invocation {
	i := prepare(t, dir, args)
	i.Env = append(i.Env, env...)
	return i.start()
}

// finds checks a run's best x, and whether it measured anything.
func (i *invocation) finds(best float64, measures bool) {
	i.t.Helper()
	d := i.result()
	if got := d.Targets[0].Best.Params["x"]; got != best || (d.Counts.Measured > 0) != measures {
		i.t.Fatalf("got x = %v and %+v; want x = %v, and measurements: %v\n%s",
			got, d.Counts, best, measures, i.stderr.String())
	}
}

func exports(t *testing.T, dir, problem string, x int) {
	t.Helper()
	withEnv(t, dir, "export --out out "+problem, "ANOTHER_SHELL=1").exits(0)
	got := read(t, dir, "out/attune-winners.toml")
	if !strings.Contains(got, fmt.Sprintf("x = %d\n", x)) && !strings.Contains(got, fmt.Sprintf("x = %d}", x)) {
		t.Errorf("the export of %s lacks x = %d:\n%s", problem, x, got)
	}
}

func TestAChangedInputIsMeasuredAgain(t *testing.T) {
	const makefile = "bench: src/k.c\n\tcc -Iinclude -DX=$(X) src/k.c -o bench\n"
	const source = "#include <stdio.h>\n#include \"best.h\"\n" +
		"int main(void) { printf(\"%d\\n\", (X - BEST) * (X - BEST)); }\n"
	const withMake = "build = ['make', '-B', 'X={x}']\nrun = ['./bench']"
	project := map[string]string{"Makefile": makefile, "src/k.c": source, "include/best.h": "#define BEST 3\n"}
	for name, c := range map[string]struct {
		script, settings string
		// With files, the best x is 3. Once file has content, it is 8.
		files         map[string]string
		file, content string
	}{
		"a script that the command calls": {
			script: "best=$(sh lib/best.sh)", files: map[string]string{"lib/best.sh": "echo 3"},
			file: "lib/best.sh", content: "echo 8",
		},
		"a source that make builds": {
			settings: withMake, files: project,
			file: "src/k.c", content: strings.ReplaceAll(source, "BEST", "8"),
		},
		"a header in a subfolder": {
			settings: withMake, files: project, file: "include/best.h", content: "#define BEST 8\n",
		},
		"a header that hides another": {
			settings: withMake, files: project, file: "src/best.h", content: "#define BEST 8\n",
		},
		"a file outside the folder": {
			script: "best=$(cat ../best)", files: map[string]string{"../best": "3"}, file: "../best", content: "8",
		},
		"a file that was not there": {
			script: "best=3; [ -e local/override ] && best=8", file: "local/override",
		},
		"a folder that is listed": {
			script: "best=$((5 * $(ls cases | wc -l) - 2))", files: map[string]string{"cases/a": ""}, file: "cases/b",
		},
		"a tool that hides another": {
			script: "PATH=$PWD/first:$PWD/second; best=$(gauge)", files: map[string]string{"second/gauge": "echo 3"},
			file: "first/gauge", content: "echo 8",
		},
		"a file behind a link": {
			script: "[ -L now ] || ln -s data now; best=$(cat now/best)", files: map[string]string{"data/best": "3"},
			file: "data/best", content: "8",
		},
	} {
		t.Run(name, func(t *testing.T) {
			need.Program(t, "make")
			dir := commandProblem(t, c.script+distance, c.settings, lowest)
			for name, content := range c.files {
				put(t, dir, name, content)
			}
			attune(t, dir, searchAll).finds(3, true)
			exports(t, dir, "p.toml", 3)
			attune(t, dir, searchAll).finds(3, false)

			put(t, dir, c.file, c.content)
			attune(t, dir, "export p.toml --out out").exits(1).mustSay("has no winner")
			again := attune(t, dir, searchAll)
			again.finds(8, true)
			again.mustSay("Measuring again", "has changed")
			exports(t, dir, "p.toml", 8)
		})
	}
}

func TestAFileThatTheCommandAlsoWritesIsWatched(t *testing.T) {
	for name, script := range map[string]string{
		"edited in place": "sed -i s/^x=.*/x=$1/ conf; . ./conf",
		"appended to":     "echo x=$1 >> conf; . ./conf",
		"made once":       "[ -e made ] || { echo best=3 > conf; touch made; }; . ./conf",
	} {
		t.Run(name, func(t *testing.T) {
			const args = "run p.toml --json --strategy exhaustive -j 1"
			dir := commandProblem(t, script+distance, "", lowest)
			write(t, dir, "conf", "best=3\nx=0\n")
			attune(t, dir, args).finds(3, true)
			attune(t, dir, args).finds(3, false)
			write(t, dir, "conf", "best=8\nx=0\n")
			attune(t, dir, args).finds(8, true)
		})
	}
}

func TestAChangedVariableIsMeasuredAgain(t *testing.T) {
	const secret = "a-value-that-must-not-be-stored"
	dir := commandProblem(t, "best=${OMP_NUM_THREADS:-5}"+distance, "", lowest)
	withEnv(t, dir, searchAll, "OMP_NUM_THREADS=3").finds(3, true)
	withEnv(t, dir, searchAll, "OMP_NUM_THREADS=8", "KEY="+secret).finds(8, true)
	withEnv(t, dir, searchAll).finds(5, true)
	withEnv(t, dir, searchAll, "OMP_NUM_THREADS=3", "SHLVL=7", "OLDPWD=/", "_=x", "TMUX_PANE=%4").finds(3, false)
	exports(t, dir, "p.toml", 3)
	if strings.Contains(read(t, dir, "attune.db"), secret) {
		t.Error("the store holds a variable's value")
	}
}

func TestAnUnchangedProblemReplays(t *testing.T) {
	for name, settings := range map[string]string{
		"with a log that it names": "run = ['sh', '-c', 'echo {x} >> trials.log; sh bench.sh {x}']",
		"with a log that it reads": "run = ['sh', '-c', 'echo {x} | tee -a log; wc -l log; sh bench.sh {x}']",
		"with temporary files":     "run = ['sh', '-c', 'f=$(mktemp -p .); ls; sh bench.sh {x} > $f; cat $f; rm $f']",
		"built in place":           "build = ['sh', '-c', 'sh bench.sh {x} > made']\nrun = ['cat', 'made']",
		"timed":                    "timed = ['value']",
	} {
		t.Run(name, func(t *testing.T) {
			dir := commandProblem(t, "best=3"+distance, settings, lowest)
			attune(t, dir, "run p.toml --strategy exhaustive -j 1 --budget 6").exits(0)
			if d := attune(t, dir, "run p.toml --json --strategy exhaustive -j 1").result(); d.Counts.Measured != 4 {
				t.Errorf("a larger budget has %+v", d.Counts)
			}
			attune(t, dir, searchAll).finds(3, false)
			exports(t, dir, "p.toml", 3)
		})
	}
}

func TestAFailureIsTriedAgain(t *testing.T) {
	// The best point fails so many times. It counts them in a folder of its own, so no input changes.
	for name, c := range map[string]struct{ failure, times string }{
		"timeout": {"sleep 600", "mkdir once"},
		"status":  {"exit 1", "mkdir once"},
		// A crash is tried once more within the run.
		"crash": {"kill -9 $PPID", "{ mkdir once || mkdir twice; }"},
	} {
		t.Run(name, func(t *testing.T) {
			const args = "run p.toml --json --strategy exhaustive -j 1"
			script := fmt.Sprintf("if [ $1 = 3 ] && %s; then %s; fi; best=3", c.times, c.failure)
			dir := commandProblem(t, script+distance, "timeout = '2s'", lowest)
			if d := attune(t, dir, args).result(); d.Counts.Failed != 1 {
				t.Fatalf("got %+v", d.Counts)
			}
			d := attune(t, dir, args).result()
			if d.Counts.Measured != 1 || d.Targets[0].Best.Params["x"] != 3.0 {
				t.Errorf("got %+v", d)
			}
		})
	}
}

func TestAMissingToolIsInstalled(t *testing.T) {
	dir, tools := commandProblem(t, "best=3; [ $1 != 3 ] || gauge || exit"+distance, "", lowest), t.TempDir()
	path := "PATH=" + tools + ":" + os.Getenv("PATH")
	withEnv(t, dir, searchAll, path).finds(2, true)
	put(t, tools, "gauge", "#!/bin/sh\n")
	withEnv(t, dir, searchAll, path).finds(3, true)
}

// stopAtSix runs a problem whose sixth trial hangs the first time, and ends the run there.
func stopAtSix(t *testing.T, script string, signal syscall.Signal) (dir string) {
	script += "\nbest=$(cat best); if [ $1 = 6 ] && mkdir hung; then sleep 1; mkdir stored; sleep 600; fi"
	dir = commandProblem(t, script+distance, "", lowest)
	write(t, dir, "best", "3")
	run := attune(t, dir, "run p.toml --strategy exhaustive -j 1")
	need.Eventually(t, "the trials are stored", func() bool {
		_, err := os.Stat(filepath.Join(dir, "stored"))
		return err == nil
	})
	run.signal(signal)
	_ = run.Wait()
	return dir
}

func TestAKilledRunResumesUnlessAnInputHasChanged(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		dir := stopAtSix(t, "", signal)
		if d := attune(t, dir, searchAll).result(); d.Counts.Attempted == 0 {
			t.Errorf("after %v: %+v", signal, d.Counts)
		}
		dir = stopAtSix(t, "", signal)
		write(t, dir, "best", "8")
		if d := attune(t, dir, searchAll).result(); d.Counts.Measured != 10 {
			t.Errorf("after %v and a change: %+v", signal, d.Counts)
		}
	}
}

func TestWhatAServerSaidServesOnlyToResume(t *testing.T) {
	need.Program(t, "bash")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	connect := fmt.Sprintf("bash -c ': < /dev/tcp/127.0.0.1/%d'", server.Addr().(*net.TCPAddr).Port)
	dir := stopAtSix(t, connect, syscall.SIGKILL)
	if d := attune(t, dir, searchAll).result(); d.Counts.Attempted == 0 {
		t.Errorf("the run did not resume: %+v", d.Counts)
	}
	exports(t, dir, "p.toml", 3)
	again := attune(t, dir, searchAll)
	if d := again.result(); d.Counts.Measured != 10 {
		t.Errorf("a finished run was replayed: %+v", d.Counts)
	}
	again.mustSay("the program bash connects to a server")
}

func TestEachSpaceExportsItsOwnWinner(t *testing.T) {
	dir := commandProblem(t, "best=9"+distance, "", lowest)
	whole := read(t, dir, "p.toml")
	write(t, dir, "narrow.toml", strings.Replace(whole, "max = 10", "max = 5", 1))
	write(t, dir, "constrained.toml", whole+"[space]\nconstraints = ['x < 8']\n")
	for _, problem := range []string{"narrow.toml", "constrained.toml", "p.toml"} {
		attune(t, dir, "run "+problem).exits(0)
	}
	exports(t, dir, "narrow.toml", 5)
	exports(t, dir, "constrained.toml", 7)
	exports(t, dir, "p.toml", 9)
}

func TestAMovedProblemExportsItsWinner(t *testing.T) {
	dir, moved := commandProblem(t, "best=$(cat best)"+distance, "", lowest), t.TempDir()
	write(t, dir, "best", "3")
	attune(t, dir, searchAll).finds(3, true)
	if err := os.CopyFS(moved, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	exports(t, moved, "p.toml", 3)
	write(t, moved, "best", "8")
	attune(t, moved, "export p.toml --out out").exits(1)
	attune(t, moved, searchAll).finds(8, true)
}

func TestAColdCacheDropsNoPoint(t *testing.T) {
	script := "if mkdir warm$1; then echo 1000; exit; fi; best=9; echo $((10 + ($1 - best) * ($1 - best)))"
	dir := commandProblem(t, script, "timed = ['value']\nbaseline = { x = 1 }", lowest)
	attune(t, dir, "run p.toml --json --strategy hill -j 1").finds(9, true)
}

// countFilters is a command that prints how many seccomp filters it has.
const countFilters = "sed -n 's/^Seccomp_filters:.//p' /proc/self/status"

func ownFilters(t *testing.T) (count float64) {
	if _, err := fmt.Sscan(need.Output(t, "", "sh", "-c", countFilters), &count); err != nil {
		t.Skip("the kernel does not count filters")
	}
	return count
}

func TestTimingsAreNotTraced(t *testing.T) {
	want := ownFilters(t)
	usePython(t, "grpc, google.protobuf")
	dir := commandProblem(t, countFilters, "timed = ['value']", lowest)
	put(t, dir, "measure.py", "#!/usr/bin/env python3\nimport attune, subprocess\n"+
		"attune.serve_function(lambda setup, p: float(subprocess.check_output(['sh', 'bench.sh'])))\n")
	write(t, dir, "plugin.toml", pluginProblem("./measure.py", "timed = ['value']"))
	for _, problem := range []string{"p.toml", "plugin.toml"} {
		attune(t, dir, "run -j 1 --budget 3 "+problem).exits(0)
		trials := attune(t, dir, "trials").exits(0).stdout.String()
		best := attune(t, dir, "show --json").result().Targets[0].Best
		if best.Objective != want || strings.Count(trials, fmt.Sprintf(",%v,", want)) < 3 {
			t.Errorf("%s was timed with %v filters, and not %v:\n%s", problem, best.Objective, want, trials)
		}
	}
}

func pluginProblem(plugin, settings string) string {
	return fmt.Sprintf("objective.minimize = 'value'\nparam = [{name = 'x', min = 1, max = 10}]\n"+
		"[evaluator]\nuse = %q\n%s\n", plugin, settings)
}

const pythonPlugin = `#!/usr/bin/env python3
import os, attune, helper
def measure(setup, point):
    with open("data/shift") as shift:
        return (point.params["x"] - helper.BEST - int(shift.read()) - int(os.getenv("SHIFT", 0))) ** 2
attune.serve_function(measure)
`

func pythonProblem(t *testing.T) string {
	usePython(t, "grpc, google.protobuf")
	dir := need.Files(t, map[string]string{"p.toml": pluginProblem("./measure.py", ""), "helper.py": "BEST = 3\n"})
	put(t, dir, "measure.py", pythonPlugin)
	put(t, dir, "data/shift", "0")
	return dir
}

func TestAPythonPluginsInputsAreWatched(t *testing.T) {
	dir := pythonProblem(t)
	attune(t, dir, searchAll).finds(3, true)
	exports(t, dir, "p.toml", 3)
	attune(t, dir, searchAll).finds(3, false)
	write(t, dir, "helper.py", "BEST = 4 # Python goes by the size and the second.\n")
	attune(t, dir, searchAll).finds(4, true)
	write(t, dir, "data/shift", "1")
	attune(t, dir, "export p.toml --out out").exits(1)
	attune(t, dir, searchAll).finds(5, true)
	withEnv(t, dir, searchAll, "SHIFT=1").finds(6, true)
}

func TestAGoPluginsInputsAreWatched(t *testing.T) {
	dir := need.Files(t, map[string]string{"p.toml": pluginProblem("./reader", ""), "best": "3"})
	need.Output(t, "", "go", "build", "-buildvcs=false", "-o", dir, "./testdata/reader")
	attune(t, dir, searchAll).finds(3, true)
	attune(t, dir, searchAll).finds(3, false)
	write(t, dir, "best", "8")
	attune(t, dir, searchAll).finds(8, true)
}

func TestWhatACheckReadsIsWatched(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{
		"p.toml": "objective.minimize = 'size'\n" +
			"evaluator = {use = 'llvm', sources = ['p.c'], check = ['sh', 'test.sh', '{program}']}",
		"p.c":     "#include <stdio.h>\nint main(int n, char **v) { while (n--) puts(\"a line\"); }\n",
		"test.sh": `. ./more.sh; "$1"`,
		"more.sh": ":",
	})
	const args = "run p.toml --json --budget 2 -j 1"
	measured := func(env ...string) int { return withEnv(t, dir, args, env...).result().Counts.Measured }
	first, unchanged := measured(), measured()
	otherVariable := measured("MODE=strict")
	write(t, dir, "more.sh", "ulimit -s 1024")
	if otherScript := measured(); first == 0 || unchanged != 0 || otherVariable != first || otherScript != first {
		t.Errorf("the runs measured %d, %d, %d and %d points", first, unchanged, otherVariable, otherScript)
	}
}

func TestWhatALoopNestsCompilerReadsIsWatched(t *testing.T) {
	need.Program(t, "cc")
	dir := need.Files(t, map[string]string{
		"p.toml": "objective.minimize = 'seconds'\n[evaluator]\nuse = 'loopnest'\nnest = 'matmul'\n" +
			"sizes = {M = 8, N = 8, K = 8}\ncflags = ['@flags']",
		"flags": "-O2",
	})
	// A comparison has no final race to wait for.
	const args = "compare p.toml --json --strategies random --seeds 1 --random-runs 1 --budget 1 -j 1"
	measured := func() int { return attune(t, dir, args).result().Counts.Measured }
	first, unchanged := measured(), measured()
	write(t, dir, "flags", "-O3")
	if changed := measured(); first != 2 || unchanged != 0 || changed != 2 {
		t.Errorf("the runs measured %d, %d and %d points", first, unchanged, changed)
	}
}

func TestADaemonOutlivesTheRun(t *testing.T) {
	need.Program(t, "setsid")
	const daemon = "for i in $(seq 600); do [ -e go ] && exec cp best copy; sleep 0.1; done"
	dir := commandProblem(t, "mkdir started && setsid -f sh daemon.sh >/dev/null 2>&1; best=3"+distance, "", lowest)
	write(t, dir, "daemon.sh", daemon)
	write(t, dir, "best", "3")
	attune(t, dir, searchAll).finds(3, true)
	write(t, dir, "go", "")
	need.Eventually(t, "the daemon copies a file", func() bool {
		content, _ := os.ReadFile(filepath.Join(dir, "copy"))
		return string(content) == "3"
	})
}

func TestARunWithinARun(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	inner := commandProblem(t, "best=$(cat best)"+distance, "", lowest)
	script := fmt.Sprintf("cd %s; best=$(%q run p.toml -j 1 | sed -n 's/.*x=//p')", inner, self)
	dir := commandProblem(t, script+distance, "", lowest)
	for _, best := range []float64{3, 2} {
		write(t, inner, "best", fmt.Sprint(best))
		attune(t, dir, "run p.toml --json --strategy exhaustive --budget 3 -j 1").finds(best, true)
	}
}

// A program that is traced by any user but root gains nothing from its set-user-ID bit.
func TestACommandKeepsItsPrivileges(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make a set-user-ID program for another user")
	}
	dir, err := os.MkdirTemp("", "attune-test-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	run := prepare(t, dir, searchAll)
	need.Output(t, dir, "sh", "-c", `cp "$0" attune; cp /usr/bin/id id; chmod 4755 id; chmod 777 .`, run.Path)
	write(t, dir, "p.toml", read(t, commandProblem(t, "", "", lowest), "p.toml"))
	write(t, dir, "bench.sh", "best=$((3 + $(./id -u)))"+distance)
	nobody := &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	plain := exec.Command(filepath.Join(dir, "id"), "-u")
	plain.SysProcAttr = nobody
	if out, _ := plain.Output(); string(out) != "0\n" {
		t.Skip("set-user-ID programs do not work here")
	}
	run.Path = filepath.Join(dir, "attune")
	run.SysProcAttr = nobody
	run.start().finds(3, true)
}

func TestJobsInTheBackgroundBreakOffNoCall(t *testing.T) {
	const jobs = "for i in $(seq 100); do true & [ -e bench.sh ] || exit 1; done; wait; best=3"
	if d := attune(t, commandProblem(t, jobs+distance, "", lowest), searchAll).result(); d.Counts.Failed > 0 {
		t.Errorf("got %+v", d.Counts)
	}
}

func TestWatchingCausesNoTimeout(t *testing.T) {
	// While it is watched, it looks at a file without end.
	script := fmt.Sprintf("if [ $(%s) != %v ]; then while [ -e / ]; do :; done; fi", countFilters, ownFilters(t))
	dir := commandProblem(t, script+"; best=3"+distance, "timeout = '3s'", lowest)
	if d := attune(t, dir, searchAll).result(); d.Counts.Failed > 0 {
		t.Errorf("got %+v", d.Counts)
	}
}

func TestTheBaselineAndTheWinnerAreMeasuredAlike(t *testing.T) {
	want := ownFilters(t)
	script := `printf '{"value": %s, "filters": %s}' $1 $(` + countFilters + ")"
	target := attune(t, commandProblem(t, script, "baseline = { x = 5 }", lowest), searchAll).result().Targets[0]
	if target.Baseline.Metrics["filters"] != want || target.Best.Metrics["filters"] != want {
		t.Errorf("got %+v and %+v", target.Baseline, target.Best)
	}
}
