package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/internal/need"
)

const secret = "correct-horse-battery"

// member starts attune with the token, and a temporary folder of its own.
func member(t *testing.T, dir, args string, env ...string) *invocation {
	i := prepare(t, dir, args)
	i.Env = slices.Concat(i.Env, []string{"ATTUNE_TOKEN=" + secret, "TMPDIR=" + t.TempDir()}, env)
	t.Cleanup(func() { _, _ = i.Process.Kill(), i.Wait() })
	return i.start()
}

func (i *invocation) awaitSaying(pattern string) (match []string) {
	i.t.Helper()
	need.Eventually(i.t, fmt.Sprintf("%q says %q", i.Args[1:], pattern), func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(i.stderr.String())
		return match != nil
	})
	return match
}

func (i *invocation) url() string { return i.awaitSaying(`attune worker (\S+)`)[1] }

func (i *invocation) mustSay(wants ...string) {
	i.t.Helper()
	for _, want := range wants {
		if !strings.Contains(i.stderr.String(), want) {
			i.t.Errorf("%q does not say %q:\n%s", i.Args[1:], want, i.stderr.String())
		}
	}
}

func (i *invocation) signal(s syscall.Signal) {
	if err := i.Process.Signal(s); err != nil {
		i.t.Fatal(err)
	}
}

// joinWorkers starts some in empty folders. The variable WHO has each one's number.
func joinWorkers(t *testing.T, url string, n int, env ...string) (workers []*invocation) {
	for who := range n {
		workers = append(workers, member(t, t.TempDir(), "worker -j 1 "+url, append(env, fmt.Sprint("WHO=", who))...))
	}
	return workers
}

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || l.Close() != nil {
		t.Fatal(err)
	}
	return l.Addr().String()
}

// startServer starts Debian's.
func startServer(t *testing.T, address string, flags ...string) (kill func()) {
	_, port, _ := net.SplitHostPort(address)
	program, err := exec.LookPath("/usr/sbin/nats-server")
	if err != nil {
		program = need.Program(t, "nats-server")
	}
	server := exec.Command(program, append([]string{"--addr", "127.0.0.1", "--port", port}, flags...)...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() { _, _ = server.Process.Kill(), server.Wait() }
	t.Cleanup(kill)
	need.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return kill
}

// trialsOf returns the last run's trials by target, without what a cache or a clock decides.
func trialsOf(t *testing.T, dir, store string) map[string][][]string {
	rows, err := csv.NewReader(strings.NewReader(attune(t, dir, "trials --store "+store).exits(0).stdout.String())).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal(rows, err)
	}
	trials := map[string][][]string{}
	for _, row := range rows[1:] {
		var kept []string
		for i, name := range rows[0] {
			if !slices.Contains([]string{"answer", "evaluator_seconds", "metric.seconds"}, name) {
				kept = append(kept, row[i])
			}
		}
		trials[row[0]] = append(trials[row[0]], kept)
	}
	return trials
}

// sameAsLocal waits for a run with the store spread.db, and repeats it on this machine alone.
func sameAsLocal(t *testing.T, run *invocation, args string) {
	t.Helper()
	got, want := run.result(), attune(t, run.Dir, args+" --store local.db").result()
	for _, d := range []document{got, want} {
		for _, target := range d.Targets {
			delete(target.Best.Metrics, "seconds")
			delete(target.Baseline.Metrics, "seconds")
		}
	}
	if diff := cmp.Diff(want.Targets, got.Targets) + cmp.Diff(trialsOf(t, run.Dir, "local.db"), trialsOf(t, run.Dir, "spread.db")); diff != "" {
		t.Error(diff)
	}
}

func example(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// hide runs a worker where the problem's folder is not, if this user can arrange that.
func hide(t *testing.T, dir, url string) *invocation {
	i := prepare(t, t.TempDir(), "worker -j 1 "+url)
	i.Env = append(i.Env, "ATTUNE_TOKEN="+secret)
	if unshare, err := exec.LookPath("unshare"); err == nil && exec.Command(unshare, "-rm", "mount", "-t", "tmpfs", "none", dir).Run() == nil {
		i.Path, i.Args = unshare, append([]string{unshare, "-rm", "sh", "-c", `mount -t tmpfs none "$0" && exec "$@"`, dir}, i.Args...)
	}
	return i.start()
}

func TestWorkersGiveTheTrialsOfALocalRun(t *testing.T) {
	for name, c := range map[string]struct{ args, needs string }{
		"rtl":                 {"rtl/problem.toml --budget 40 --strategy ga", "sh"},
		"llvm with a check":   {"firmware/problem.toml --budget 3", "clang-" + need.LLVM},
		"llvm on ARM":         {"cortex-m4/problem.toml --budget 2", "arm-none-eabi-gcc"},
		"command":             {"compress/problem.toml --budget 40", "xz"},
		"table, by full path": {"table.toml --budget 30 --strategy hill --no-cache", "sh"},
		"builds in place":     {"place.toml --strategy exhaustive", "sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need.Program(t, c.needs)
			dir, table := example(t), "a,b,ms\n"
			for i := range 100 {
				table += fmt.Sprintf("%d,%d,%d\n", i/10, i%10, i*37%101)
			}
			write(t, dir, "t.csv", table)
			write(t, dir, "table.toml", fmt.Sprintf("evaluator = {use = 'table', file = '%s/t.csv', metrics = ['ms']}\nobjective.minimize = 'ms'", dir))
			write(t, dir, "offset.txt", "17")
			write(t, dir, "make.sh", `echo $((($1 - $(cat off""set.txt)) * ($1 - 17))) > made`)
			write(t, dir, "place.toml", "evaluator = {use = 'command', build = ['sh', 'make.sh', '{x}'], run = ['cat', 'made'], outputs = ['made']}\nobjective.minimize = 'value'\nparam = [{name = 'x', min = 1, max = 30}]")
			args := "run --json " + c.args
			run := member(t, dir, args+" --store spread.db --listen 127.0.0.1:0 -j 0")
			for range 3 {
				worker := hide(t, dir, run.url())
				defer func() { _, _ = worker.Process.Signal(syscall.SIGTERM), worker.Wait() }()
			}
			sameAsLocal(t, run, args)
		})
	}
}

// A gate holds each worker in the midst of a trial while the file "shut" exists.
type gate struct {
	t        *testing.T
	dir, env string
}

const gatedArgs = "run p.toml --json --budget 60 --strategy ga"

func newGate(t *testing.T) (g gate, problem string) {
	g = gate{t: t, dir: t.TempDir()}
	g.env = "GATE=" + g.dir
	write(t, g.dir, "shut", "")
	return g, need.Files(t, map[string]string{
		"bench.sh": `if [ -n "$GATE" ]; then
  echo $WHO:$1:$2 >> $GATE/log
  while [ -e $GATE/shut ] && [ $(wc -l < $GATE/log) -gt 25 ]; do touch $GATE/held$WHO; sleep 0.05; done
  sleep 0.1
fi
[ $1 != 13 ] && echo $((($1 - 20) * ($1 - 20) + $2 % 7))`,
		"p.toml": "evaluator = {use = 'command', run = ['sh', 'bench.sh', '{x}', '{y}']}\nobjective.minimize = 'value'\nparam = [{name = 'x', min = 1, max = 40}, {name = 'y', min = 1, max = 40}]",
	})
}

func (g gate) awaitHeld(workers ...int) {
	for _, who := range workers {
		need.Eventually(g.t, "a worker is in a trial", func() bool { _, err := os.Stat(fmt.Sprint(g.dir, "/held", who)); return err == nil })
	}
}

func (g gate) open() {
	if err := os.Remove(filepath.Join(g.dir, "shut")); err != nil {
		g.t.Fatal(err)
	}
}

func TestWorkersThatAreKilledOrFrozen(t *testing.T) {
	t.Parallel()
	g, dir := newGate(t)
	run := member(t, dir, gatedArgs+" --store spread.db --listen 127.0.0.1:0 -j 0")
	workers := joinWorkers(t, run.url(), 4, g.env)
	g.awaitHeld(0, 1, 2, 3)
	workers[0].signal(syscall.SIGKILL)
	workers[1].signal(syscall.SIGSTOP)
	workers[2].signal(syscall.SIGTERM)
	workers[2].exits(0)
	g.open()
	sameAsLocal(t, run, gatedArgs)
	workers[3].exits(0)
	// Only the three trials that were cut short have been made twice.
	if made := strings.Count(read(t, g.dir, "log"), "\n"); made != 63 {
		t.Errorf("%d trials were made", made)
	}
}

func TestAFrozenWorkerBlamesNoPoint(t *testing.T) {
	t.Parallel()
	g, dir := newGate(t)
	write(t, dir, "p.toml", strings.Replace(read(t, dir, "p.toml"), "use =", "timeout = '4s', use =", 1))
	run := member(t, dir, gatedArgs+" --store spread.db --listen 127.0.0.1:0 -j 0")
	worker := joinWorkers(t, run.url(), 1, g.env)[0]
	g.awaitHeld(0)
	worker.signal(syscall.SIGSTOP)
	need.Output(t, "", "sleep", "4.2")
	worker.signal(syscall.SIGCONT)
	need.Output(t, "", "sleep", "0.2")
	g.open()
	sameAsLocal(t, run, gatedArgs)
}

func TestTheCoordinatorIsKilled(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--listen", "--nats"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			g, dir := newGate(t)
			address := freeAddress(t)
			if flag == "--nats" {
				startServer(t, address, "--jetstream", "--store_dir", t.TempDir(), "--auth", secret)
			}
			workers, args := joinWorkers(t, address, 3, g.env), gatedArgs+" --store spread.db -j 0 "+flag+" "+address
			first := member(t, dir, args)
			g.awaitHeld(0, 1, 2)
			first.signal(syscall.SIGKILL)
			first.exits(-1)
			g.open()
			sameAsLocal(t, member(t, dir, args), gatedArgs)
			for _, worker := range workers {
				worker.exits(0)
			}
		})
	}
}

func TestTheServerRestarts(t *testing.T) {
	t.Parallel()
	for _, remembers := range []bool{true, false} {
		t.Run(fmt.Sprint("with its files: ", remembers), func(t *testing.T) {
			t.Parallel()
			g, dir := newGate(t)
			address, files := freeAddress(t), t.TempDir()
			kill := startServer(t, address, "--jetstream", "--store_dir", files, "--auth", secret)
			run := member(t, dir, gatedArgs+" --store spread.db -j 0 --nats "+address)
			joinWorkers(t, address, 3, g.env)
			g.awaitHeld(0, 1, 2)
			kill()
			if run.awaitSaying("lost the server"); !remembers {
				files = t.TempDir()
			}
			startServer(t, address, "--jetstream", "--store_dir", files, "--auth", secret)
			g.open()
			sameAsLocal(t, run, gatedArgs)
		})
	}
}

func TestCompareOnWorkers(t *testing.T) {
	t.Parallel()
	need.Program(t, "xz")
	dir, args := example(t), "compare compress/problem.toml rtl/problem.toml --strategies hill,ga --seeds 2 --random-runs 2 --budget 8 --json"
	spread := member(t, dir, args+" --store spread.db --listen 127.0.0.1:0 -j 1")
	joinWorkers(t, spread.url(), 2)
	var documents [2]struct{ Runs []struct{ Curve []float64 } }
	for i, run := range []*invocation{spread, attune(t, dir, args)} {
		if err := json.Unmarshal([]byte(run.exits(0).stdout.String()), &documents[i]); err != nil || len(documents[i].Runs) != 8 {
			t.Fatal(documents[i], err)
		}
	}
	if diff := cmp.Diff(documents[0], documents[1]); diff != "" {
		t.Error(diff)
	}
}

func TestTimingsOnWorkersDoNotOverlap(t *testing.T) {
	t.Parallel()
	need.Program(t, "cc")
	shared := t.TempDir()
	dir := commandProblem(t, "mkdir $TMPDIR/busy || exit 1; sleep 0.0$1; rmdir $TMPDIR/busy", "baseline = {x = 9}", "minimize = 'seconds'")
	write(t, dir, "matmul.toml", "evaluator = {use = 'loopnest', nest = 'matmul', sizes = {M = 24, N = 24, K = 24}}\nobjective.minimize = 'seconds'")
	for _, args := range []string{"p.toml --strategy random --budget 6", "matmul.toml --budget 3"} {
		run := member(t, dir, "run --json --listen 127.0.0.1:0 -j 0 "+args, "TMPDIR="+shared)
		joinWorkers(t, run.url(), 3, "TMPDIR="+shared)
		if d := run.result(); d.Targets[0].Race == nil || d.Targets[0].Trials == 0 || args[0] == 'p' && d.Counts.Failed > 0 {
			t.Errorf("got %+v", d)
		}
	}
}

func TestAWorkerWithOtherToolsIsTurnedAway(t *testing.T) {
	t.Parallel()
	path := func(script string) string {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/gauge", []byte("#!/bin/sh\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
		return "PATH=" + dir + ":" + os.Getenv("PATH")
	}
	run := member(t, commandProblem(t, "", "run = ['gauge', '{x}']", lowest), "run p.toml --json --listen 127.0.0.1:0 -j 0", path("echo $1"))
	joinWorkers(t, run.url(), 1, path("echo -$1"))[0].exits(1).mustSay("turned away", "the program gauge: the run has a file with the hash")
	joinWorkers(t, run.url(), 1)[0].exits(1).mustSay("turned away", "cannot run gauge")
	joinWorkers(t, run.url(), 1, path("echo $1"))[0].exits(0)
	if run.mustSay("is turned away: the program gauge"); run.result().Targets[0].Best.Objective != 1 {
		t.Error(run.stdout.String())
	}
}

func TestAWorkerWithAnotherLLVMIsTurnedAway(t *testing.T) {
	t.Parallel()
	dir, clang := project(t), filepath.Join(t.TempDir(), "clang")
	// It is another vendor's build of the same release.
	writeScript(t, filepath.Dir(clang), "clang", "clang-"+need.LLVM+` "$@" 2>&1 | sed 's/^.*clang version/Other clang version/' >&2`)
	run := member(t, dir, "run frame.toml --listen 127.0.0.1:0 -j 0")
	joinWorkers(t, run.url(), 1, "ATTUNE_LLVM="+clang)[0].exits(1).mustSay("turned away", "LLVM: the run has", "and the worker Other clang version")
}

func TestWorkersThatLackAFileSpoilNoStore(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{"cat .data": "fails on the worker", "cat .data || echo 9": "gives [value:5] on the run's machine, and [value:9] on the worker"} {
		dir := commandProblem(t, script, "", lowest)
		write(t, dir, ".data", "5")
		member(t, dir, "run p.toml --listen 127.0.0.1:0").exits(1).mustSay(want, "inputs")
		if d := attune(t, dir, "run p.toml --json").result(); d.Counts.Failed > 0 || strings.Contains(fmt.Sprint(trialsOf(t, dir, "attune.db")), "  9]") {
			t.Errorf("got %+v", d)
		}
	}
}

func TestOneBrokenWorkerAmongSoundOnes(t *testing.T) {
	t.Parallel()
	g, dir := newGate(t)
	write(t, dir, "bench.sh", `[ -z "$BROKEN" ] || exit 1; `+read(t, dir, "bench.sh"))
	write(t, dir, "p.toml", read(t, dir, "p.toml")+"\nstrategy.ga.population = 60")
	run := member(t, dir, gatedArgs+" --store spread.db --listen 127.0.0.1:0 -j 0")
	joinWorkers(t, run.url(), 1, g.env)
	g.awaitHeld(0)
	joinWorkers(t, run.url(), 1, "BROKEN=1")[0].exits(1).mustSay("sent away", "fails on the worker")
	g.open()
	sameAsLocal(t, run, gatedArgs)
}

func TestFoldersAsUsersHaveThem(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "", "build = ['sh', '-c', 'echo \"echo {x} # $PWD\" > {program}']\nrun = ['sh', '-c', '[ {x} != 4 ] && touch empty/{x} && cat ../beside >&2 && sh {program}']", lowest)
	link := filepath.Join(t.TempDir(), "link")
	if write(t, dir, "../beside", "text"); os.Mkdir(dir+"/empty", 0o777) != nil || os.Symlink(dir, link) != nil {
		t.Fatal("cannot make the folders")
	}
	args := "run --json " + link + "/p.toml"
	run := member(t, t.TempDir(), args+" --store spread.db --listen 127.0.0.1:0")
	if sameAsLocal(t, run, args); strings.Contains(run.stdout.String(), "/files/") {
		t.Errorf("a failure has a worker's paths:\n%s", run.stdout.String())
	}
}

func TestAFrozenWorkerGivesUpTheMachine(t *testing.T) {
	t.Parallel()
	g, dir := newGate(t)
	write(t, g.dir, "log", strings.Repeat("\n", 30))
	write(t, dir, "p.toml", strings.Replace(read(t, dir, "p.toml"), "'value'", "'seconds'", 1))
	run := member(t, dir, "run p.toml --json --budget 2 --listen 127.0.0.1:0 -j 0", "TMPDIR="+g.dir)
	frozen := joinWorkers(t, run.url(), 1, g.env, "TMPDIR="+g.dir)[0]
	g.awaitHeld(0)
	frozen.signal(syscall.SIGSTOP)
	g.open()
	if joinWorkers(t, run.url(), 1, "TMPDIR="+g.dir); run.result().Targets[0].Trials != 2 {
		t.Error(run.stdout.String())
	}
}

func TestAPluginTravelsToWorkers(t *testing.T) {
	usePython(t, "grpc")
	need.Program(t, "gcc")
	dir, args := example(t), "run evaluator-gcc/problem.toml --json --budget 5"
	run := member(t, dir, args+" --store spread.db --listen 127.0.0.1:0 -j 0")
	worker := hide(t, dir, run.url())
	sameAsLocal(t, run, args)
	worker.exits(0)
}
