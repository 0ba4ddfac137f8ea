package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/plugins"
	"github.com/attune/attune/strategies"
)

// actAsPlugin serves as the plugin that this program's name stands for.
func actAsPlugin(name string) {
	if builtin, ok := strings.CutPrefix(name, "served-"); ok {
		definition, _ := strategies.Lookup(builtin)
		plugins.ServeStrategy(definition.New())
	} else if name == "prover" {
		plugins.ServeStrategy(prover{})
	} else if name == "joint" {
		plugins.ServeStrategy(together{})
	} else if fault, ok := strings.CutPrefix(name, "evaluator-"); ok {
		plugins.ServeFunction(func(_ context.Context, _ core.Setup, p core.Point) (core.Metrics, error) {
			if p.Params["x"].Int == 2 {
				return core.Metrics{"value": 2}, commit(fault)
			}
			return core.Metrics{"value": float64(p.Params["x"].Int)}, nil
		})
	} else {
		plugins.ServeStrategy(faulty(name))
	}
}

// commit starts a child, leaves some last words, and does what the fault says.
func commit(fault string) error {
	child := exec.Command("sleep", "600")
	child.Stderr = os.NewFile(2, "stderr")
	if err := child.Start(); err != nil {
		return err
	}
	if err := os.WriteFile("pids", fmt.Appendln(nil, os.Getpid(), child.Process.Pid), 0o666); err != nil {
		return err
	}
	fmt.Println("last words")
	switch fault {
	case "crashes":
		os.Exit(3)
	case "panics":
		panic("oh no")
	case "freezes":
		defer time.Sleep(time.Hour) // The signal does not act at once.
		return syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	case "floods":
		fmt.Fprint(child.Stderr, strings.Repeat("[ERROR] last words\n", 70_000))
	case "errs":
		return errors.New("no idea")
	}
	return nil
}

// faulty makes three trials before its fault.
type faulty string

func (f faulty) Search(ctx context.Context, run core.Run) error {
	var err error
	for x := range int64(3) {
		_, err = run.Evaluate(ctx, core.Point{Params: map[string]core.Value{"x": {Int: x + 1}}})
	}
	for err = errors.Join(err, commit(string(f))); err == nil || f == "persists"; {
		p, _ := run.Draw()
		switch f {
		case "ponders":
			for err == nil {
				_, err = run.Estimate(ctx, p)
			}
		case "strays":
			p.Params["x"] = core.Value{Int: 99}
		case "repeats", "persists":
			p = run.Space().Start
		}
		_, err = run.Evaluate(ctx, p)
	}
	return err
}

func link(t *testing.T, dir, name string) string {
	t.Helper()
	self, err := os.Executable()
	if err = errors.Join(err, os.Symlink(self, filepath.Join(dir, name))); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

func noneLeft(t *testing.T, dir string) {
	t.Helper()
	for word := range strings.FieldsSeq(read(t, dir, "pids")) {
		pid, _ := strconv.Atoi(word)
		need.Gone(t, pid)
	}
}

func mentionsAll(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, words := range want {
		if !strings.Contains(got, words) || len(got) > 2<<20 {
			t.Errorf("want %q in %d bytes: %.3000s", words, len(got), got)
		}
	}
}

func TestPluginsThatDoNotStart(t *testing.T) {
	const begin = "#!/bin/sh\nsleep 600 &\necho $$ $! >pids\necho last words >&2\n"
	for name, c := range map[string]struct{ script, want string }{
		"missing":     {"", "does not exist"},
		"plain":       {"#!/bin/sh\n", "is not executable; run: chmod +x"},
		"headless":    {"echo\n", "must begin with a line such as #!"},
		"windows":     {"#!/bin/sh\r\n", "names an interpreter that does not exist"},
		"newer":       {begin + "echo '1|2|unix|/nowhere|grpc'; wait", "speaks another version of the protocol than this attune's 1"},
		"chatty":      {begin + "echo hello; wait", `printed "hello" before the handshake`},
		"early":       {"#!/bin/sh\necho $$ >pids\necho last words >&2\nexit 4", "ended before the handshake"},
		"silent":      {begin + "wait", "froze: it gave no handshake within 5s"},
		"unreachable": {begin + "echo \"1|1|unix|$PWD/absent|grpc\"; wait", "died as it opened"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := commandProblem(t, "echo $1", "", lowest)
			write(t, dir, "e.toml", strings.Replace(read(t, dir, "p.toml"), "'command'", "'./"+name+"'\ntimeout = '1s'", 1))
			if c.script != "" {
				write(t, dir, name, c.script)
			}
			if name != "plain" {
				_ = os.Chmod(filepath.Join(dir, name), 0o777) // The missing one has no mode.
			}
			for args, status := range map[string]int{"run e.toml": 1, "compare p.toml --seeds 2 --strategy-timeout 1s --strategies hill,./" + name: 0} {
				run := attune(t, dir, args).exits(status)
				mentionsAll(t, run.stderr.String(), "./"+name+" ", c.want)
				if strings.Contains(c.script, "pids") {
					mentionsAll(t, run.stderr.String(), "| last words")
					noneLeft(t, dir)
				}
				if status == 0 {
					mentionsAll(t, run.stdout.String(), "1     hill")
				}
			}
		})
	}
}

func TestStrategiesThatGoWrong(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		want   string
	}{
		"crashes":  {1, "died: exit status 3"},
		"panics":   {1, "panic: oh no"},
		"errs":     {1, "failed: no idea"},
		"freezes":  {1, "froze: it proposed no point for 2s"},
		"ponders":  {1, "froze: it proposed no point for 2s"},
		"strays":   {1, "sent a point outside the space: parameter x must be one of the integers from 1 to 10"},
		"floods":   {0, "floods its log"},
		"repeats":  {0, "asks for the same points again and again"},
		"persists": {0, "went on asking after its run was over"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := commandProblem(t, "echo $1", "", lowest)
			link(t, dir, name)
			// Only a test of the limit may depend on how busy the machine is.
			limit := ""
			if strings.HasPrefix(c.want, "froze") {
				limit = " --strategy-timeout 2s"
			}
			mentionsAll(t, attune(t, dir, "run p.toml --strategy ./"+name+limit).exits(c.status).stderr.String(), "the strategy ./"+name, c.want, "| ", "last words")
			noneLeft(t, dir)
			if kept := attune(t, dir, "run p.toml --json --strategy exhaustive --budget 3").result().Counts; kept.Measured > 0 {
				t.Errorf("trials were lost: %+v", kept)
			}
			compared := attune(t, dir, "compare p.toml --seeds 1 --strategies hill,ga,./"+name+limit).exits(0)
			mentionsAll(t, compared.stdout.String(), " hill ", " ga ")
			mentionsAll(t, compared.stderr.String(), c.want)
			noneLeft(t, dir)
		})
	}
}

func TestEvaluatorsThatGoWrong(t *testing.T) {
	for fault, c := range map[string]struct {
		status int
		want   string
	}{
		"crashes": {0, " died: exit status 3"},
		"freezes": {0, ": no result within 1s"},
		"floods":  {0, " floods its log"},
		"errs":    {1, " failed: no idea"},
	} {
		name := "evaluator-" + fault
		dir := commandProblem(t, "", map[string]string{"freezes": "timeout = '1s'"}[fault], lowest)
		write(t, dir, "p.toml", strings.Replace(read(t, dir, "p.toml"), "'command'", "'./"+name+"'", 1))
		link(t, dir, name)
		run := attune(t, dir, "run p.toml -j 1").exits(c.status)
		mentionsAll(t, run.stdout.String()+run.stderr.String(), "the evaluator ./"+name+c.want, "last words")
		noneLeft(t, dir)
	}
}

func TestInterruptWhileAPluginStarts(t *testing.T) {
	dir := commandProblem(t, "echo $1", "", lowest)
	script(t, dir, "slow", "#!/bin/sh\necho $$ >pids\nsleep 600")
	run := attune(t, dir, "run p.toml --strategy ./slow --strategy-timeout 1h")
	need.Eventually(t, "the plugin runs", func() bool { pids, _ := os.ReadFile(filepath.Join(dir, "pids")); return len(pids) > 0 })
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	mentionsAll(t, run.exits(1).stderr.String(), "interrupted")
	noneLeft(t, dir)
}

func TestAPluginsInputsAreWatched(t *testing.T) {
	dir := commandProblem(t, "", "inputs = ['*.sh']", lowest)
	write(t, dir, "p.toml", strings.Replace(read(t, dir, "p.toml"), "'command'", "'./evaluator-works'", 1))
	link(t, dir, "evaluator-works")
	for _, step := range []struct {
		content  string
		measured int
	}{{"a", 1}, {"a", 0}, {"b", 1}} {
		write(t, dir, "bench.sh", step.content)
		if counts := attune(t, dir, "run p.toml --json --strategy exhaustive --budget 1").result().Counts; counts.Measured != step.measured {
			t.Errorf("got %+v, want %d measured", counts, step.measured)
		}
	}
}

func TestCheckExplainsFailures(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"served-hill", "crashes", "evaluator-errs"} {
		link(t, dir, name)
	}
	mentionsAll(t, attune(t, dir, "check ./served-hill").exits(0).stdout.String(), "ok    constraints are kept", "passed")
	mentionsAll(t, attune(t, dir, "check ./served-hill --option restarts=false").exits(1).stdout.String(), "FAIL  the budget is spent exactly", "should propose new points")
	mentionsAll(t, attune(t, dir, "check ./served-hill --option batch=0").exits(2).stderr.String(), "--option batch: must be from 1")
	mentionsAll(t, attune(t, dir, "check ./crashes").exits(1).stdout.String(), "FAIL", "died: exit status 3")
	mentionsAll(t, attune(t, dir, "check ./evaluator-errs").exits(2).stderr.String(), "is an evaluator")
}
