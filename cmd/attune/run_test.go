package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/internal/need"
)

func TestMainJob(t *testing.T) {
	dir := project(t)
	d := attune(t, dir, "run problem.toml --budget 40 --json").result()
	c := d.Counts
	if d.Format != 1 || d.Strategy != "auto" || d.Seed != 1 || !d.Checked || len(d.Targets) != 4 || c.Proposed != c.Attempted+c.Active+c.Identical+c.Equivalent+c.Measured {
		t.Fatalf("got %+v", d)
	}
	attune(t, dir, "export problem.toml --out out").exits(0)
	need.Output(t, dir, "make", "-j2", "-C", "out")
	var saved float64
	clang, link := "clang-"+need.LLVM, []string{"-o", "tuned"}
	for _, target := range d.Targets {
		object := filepath.Join(dir, "out", strings.TrimSuffix(target.Name, ".c")+".o")
		need.Output(t, dir, clang, "-Oz", "-c", target.Name, "-o", "plain.o")
		plain, built := need.Size(t, filepath.Join(dir, "plain.o")), need.Size(t, object)
		if target.Baseline.Objective != plain || target.Best.Metrics["size"] != built || built > plain || target.Trials != 40 || target.Stop != "budget" {
			t.Errorf("clang made %v bytes and make %v, but the report is %+v", plain, built, target)
		}
		saved, link = saved+plain-built, append(link, object)
	}
	if saved == 0 {
		t.Error("nothing shrank")
	}
	need.Output(t, dir, append([]string{clang}, link...)...)
	need.Output(t, dir, clang, "-O0", "frame.c", "sensor.c", "shell.c", "main.c", "-o", "plain")
	if got, want := need.Output(t, dir, dir+"/tuned", "script.txt"), need.Output(t, dir, dir+"/plain", "script.txt"); got != want {
		t.Error(cmp.Diff(want, got))
	}
}

func TestSameSeedSameWinner(t *testing.T) {
	dir := project(t)
	const run = "run frame.toml --json --budget 110 --seed 7 "
	want := attune(t, dir, run+"-j 4").result()
	if len(want.Targets[0].Best.Parts) == 0 {
		t.Fatalf("the run should have reached the parts: %+v", want)
	}
	same := func(how string, got document) {
		t.Helper()
		if diff := cmp.Diff(want.Targets, got.Targets); diff != "" || got.Counts.Proposed != want.Counts.Proposed {
			t.Errorf("%s: %+v %s", how, got.Counts, diff)
		}
	}
	warm := attune(t, dir, run+"-j 1").result()
	if same("warm", warm); warm.Counts.Attempted != warm.Counts.Proposed {
		t.Errorf("a replay counted %+v", warm.Counts)
	}
	same("without the cache", attune(t, dir, run+"--no-cache").result())

	first, second := attune(t, dir, run+"-j 1 --store shared.db"), attune(t, dir, run+"--verify-cache --store shared.db")
	same("sharing a store", first.result())
	same("sharing a store, and verified", second.result())

	killed := attune(t, dir, run+"-j 1 --store killed.db")
	awaitTrials(t, filepath.Join(dir, "killed.db"))
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	killed.exits(-1)
	resumed := attune(t, dir, run+"--store killed.db").result()
	if same("after kill -9", resumed); resumed.Counts.Attempted <= want.Counts.Attempted {
		t.Errorf("nothing was kept: %+v", resumed.Counts)
	}
}

func TestCtrlCOnATerminal(t *testing.T) {
	dir := project(t)
	keyboard, screen, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	run := prepare(t, dir, "run frame.c --budget 1000000 -- -DNDEBUG")
	run.Env, run.Stdin, run.Stderr = append(run.Env, "TERM=xterm"), screen, screen
	run.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	var shown lockedBuffer
	go io.Copy(&shown, keyboard) //nolint:errcheck // It ends with an error when the terminal closes.
	run.start()

	live := regexp.MustCompile(`\r\x1b\[Kbest \d+ -[1-9]\.\d% \| \d+ trials \| \d+/s \| cache saved \d+% \| \w+ left`)
	need.Eventually(t, "the progress shows a gain", func() bool { return live.MatchString(shown.String()) })
	if _, err := keyboard.WriteString("\x03"); err != nil {
		t.Fatal(err)
	}
	summary := run.exits(0).stdout.String()
	if !regexp.MustCompile(`(?s)sequence: .*frame\.c +\d+ +\d+ +-\d+\.\d% +\d+ +interrupted.*NOT RUN`).MatchString(summary) {
		t.Errorf("got\n%s", summary)
	}
	if err := errors.Join(screen.Close(), keyboard.Close()); err != nil {
		t.Error(err)
	}
	attune(t, dir, "export frame.c --out out -- -DNDEBUG").exits(0)
}

func TestTimeLimitAndOut(t *testing.T) {
	dir := project(t)
	d := attune(t, dir, "run frame.c --time 2s --strategy ga --option population=8 --json --out out").result()
	if target := d.Targets[0]; target.Stop != "time" || d.Checked || need.Size(t, filepath.Join(dir, "out", "frame.o")) != target.Best.Objective {
		t.Errorf("got %+v", d)
	}
}

func TestExportRefusesStaleWinners(t *testing.T) {
	dir := project(t)
	attune(t, dir, "run frame.c --budget 1").exits(0)
	if err := os.WriteFile(filepath.Join(dir, "frame.c"), []byte("int changed;"), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := attune(t, dir, "export frame.c --out out").exits(1).stderr.String(); !strings.Contains(got, "has no winner for this problem") {
		t.Errorf("got %s", got)
	}
}
