package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/need"
)

// x decides the cost, idle changes nothing, and the names would be formulas or markup.
const historyProblem = `evaluator = {use = 'command', run = ['sh', '-c', '[ $0 -gt 2 ] && echo $(($0 * 10))', '{x}', '{idle}', '{name}']}
objective.maximize = 'value'
param = [{name = 'x', min = 1, max = 8}, {name = 'idle', min = -3, max = 3}, {name = 'name', values = ['=1+1', '<b>,"']}]`

func listRuns(t *testing.T, dir string) (states []string) {
	var list struct {
		Runs []struct {
			ID, Trials int
			State      string
		}
	}
	if err := json.Unmarshal([]byte(attune(t, dir, "runs --json").exits(0).stdout.String()), &list); err != nil {
		t.Fatal(err)
	}
	for _, r := range list.Runs {
		states = append(states, fmt.Sprint(r.ID, " ", r.State, " ", r.Trials))
	}
	return states
}

func TestLookingAfterAStore(t *testing.T) {
	t.Parallel()
	dir := need.Files(t, map[string]string{"p.toml": historyProblem, "q.toml": strings.Replace(historyProblem, "10", "11", 1)})
	attune(t, dir, "runs").exits(1).mustSay("there is no store")
	first := attune(t, dir, "run p.toml --json --strategy exhaustive").result()
	attune(t, dir, "run q.toml --budget 9").exits(0)
	attune(t, dir, "compare q.toml --strategies random --seeds 1 --budget 3").exits(0)
	if got := listRuns(t, dir); !slices.Equal(got, []string{"1 finished 112", "2 finished 9", "3 comparison 0"}) {
		t.Error(got)
	}
	shown := attune(t, dir, "show 1 --json").result()
	shown.Seconds = first.Seconds
	if diff := cmp.Diff(first, shown); diff != "" || attune(t, dir, "show --json").result().Targets[0].Trials != 9 {
		t.Error(diff)
	}
	mentionsAll(t, attune(t, dir, "show 3").exits(0).stdout.String(), "q.toml: ", " random ")
	attune(t, dir, "trials 9").exits(2).mustSay("no run")
	attune(t, dir, "report --html p.toml").exits(2).mustSay("would be lost")

	rows, err := csv.NewReader(strings.NewReader(attune(t, dir, "trials 1").exits(0).stdout.String())).ReadAll()
	if err != nil || len(rows) != 113 {
		t.Fatal(len(rows), err)
	}
	for _, row := range rows[1:] {
		at := func(column string) string { return row[slices.Index(rows[0], column)] }
		want := []string{at("param.x") + "0", ""}
		if at("param.x") <= "2" {
			want = []string{"", "run"}
		}
		if at("objective") != want[0] || at("failure") != want[1] || !slices.Contains([]string{"'=1+1", `<b>,"`}, at("param.name")) || at("param.idle")[0] == '\'' {
			t.Fatalf("%q\n%q", rows[0], row)
		}
	}

	attune(t, dir, "trim").exits(2)
	attune(t, dir, "completion nope").exits(2)
	attune(t, dir, "trim --keep 9").exits(0).mustSay("nothing to remove")
	attune(t, dir, "trim --keep 0 --dry-run").exits(0).mustSay("[1 2 3]")
	attune(t, dir, "trim --keep 2").exits(0).mustSay("[1]")
	attune(t, dir, "export p.toml --out out").exits(0)
	kept, gone := attune(t, dir, "run q.toml --json --budget 9").result(), attune(t, dir, "run p.toml --json --budget 9").result()
	if got := listRuns(t, dir); kept.Counts.Measured != kept.Counts.Failed || gone.Counts.Measured != 9 || len(got) != 4 || got[3] != "5 finished 9" {
		t.Error(kept.Counts, gone.Counts, got)
	}
}

func TestTheReportInChromium(t *testing.T) {
	dir := need.Files(t, map[string]string{"<i>.toml": historyProblem})
	attune(t, dir, "run <i>.toml --strategy exhaustive").exits(0)
	attune(t, dir, "report").exits(0)
	attune(t, dir, "report").exits(0)
	p := tab{t, openBrowser(t)}
	if err := chromedp.Do(p.ctx, chromedp.Navigate("file://"+dir+"/run.html")); err != nil {
		t.Fatal(err)
	}
	cells := func(table string) string {
		return p.do(`[...document.querySelectorAll("` + table + ` tbody td")].map(c => c.textContent).join("|")`)
	}
	for got, want := range map[string]string{
		p.do(`document.querySelector("#run").textContent`): "Run 1: <i>.toml",
		cells(".factors"): "x|100%|8|8",
		p.do(`document.querySelector(".failure h3").textContent`):     "run: 28 trials",
		strings.Join(strings.Split(cells("#cache"), "|")[20:23], " "): "measured 112 100%",
		p.do(`document.querySelector(".best").getBBox().width > 300`): "true",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInitAndDoctor(t *testing.T) {
	t.Parallel()
	need.Program(t, "clang-"+need.LLVM)
	attune(t, t.TempDir(), "init speed").exits(2).mustSay("no C files")
	attune(t, t.TempDir(), "init matmull").exits(2).mustSay(`did you mean "matmul"`)
	for _, kind := range append([]string{""}, app.TemplateNames()...) {
		dir := need.Files(t, map[string]string{`it's "a".c`: "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n"})
		attune(t, dir, "init "+kind).exits(0)
		written := read(t, dir, "problem.toml")
		attune(t, dir, "init command").exits(2).mustSay("is here already")
		if attune(t, dir, "run problem.toml --budget 1").exits(0); read(t, dir, "problem.toml") != written {
			t.Error("it was replaced")
		}
	}
	bare := prepare(t, "", "doctor")
	bare.Env = append(bare.Env, "PATH=")
	for i, wants := range map[*invocation][]string{
		attune(t, "", "doctor"):                               {"yes  shrinking", "yes  matrix", "yes  tables", "yes  the parameters", "yes  strategies: anneal, "},
		attune(t, "", "evaluators"):                           {"llvm: Orders", "max_length = 128", "Its export has"},
		attune(t, "", "evaluators --json"):                    {`"evaluators"`, `"compile_commands"`},
		attune(t, "", "run --help"):                           {"command, gcc, "},
		bare.start():                                          {"yes  attune's own", "no   shrinking", "apt-get install clang-19", "no   matrix", "install gcc"},
		attune(t, "", "__complete compare --strategies ga,h"): {"ga,hill\n"},
		attune(t, "", "completion bash"):                      {"__complete"},
		attune(t, "", "version"):                              {"attune ", "go1."},
	} {
		i.exits(0)
		for _, want := range wants {
			if !strings.Contains(i.stdout.String(), want) {
				t.Errorf("%q lacks %q:\n%s", i.Args[1:], want, i.stdout.String())
			}
		}
	}
}

// A run of this is quick, and writes to its store all the time.
const (
	busyArgs    = "run p.toml --json --strategy anneal --budget 6000"
	busyProblem = "evaluator = {use = 'table', file = 't.csv', metrics = ['ms']}\nobjective.minimize = 'ms'"
)

func busyProject(t *testing.T) (dir string, unbroken document) {
	var table strings.Builder
	table.WriteString("a,b,c,ms\n")
	for i := range 27000 {
		fmt.Fprintf(&table, "%d,%d,%d,%d\n", i/900, i/30%30, i%30, i*7919%27011)
	}
	dir = need.Files(t, map[string]string{"p.toml": busyProblem, "t.csv": table.String()})
	return dir, attune(t, dir, busyArgs+" --store unbroken.db").result()
}

// ATTUNE_TEST_KILLS=100 makes a longer test of it.
func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	kills, rng := 4, rand.New(rand.NewPCG(1, 2))
	_, _ = fmt.Sscan(os.Getenv("ATTUNE_TEST_KILLS"), &kills)
	dir, unbroken := busyProject(t)
	whole := time.Duration(unbroken.Seconds * float64(time.Second))
	for n, killed := 0, 0; killed < kills; n++ {
		args := fmt.Sprintf("%s --store %d.db", busyArgs, n)
		run := attune(t, dir, args)
		time.Sleep(time.Duration(rng.Float64() * float64(whole)))
		if _, _ = run.Process.Signal(syscall.SIGKILL), run.Wait(); run.ProcessState.ExitCode() == -1 {
			killed++
		} else {
			// It had ended, so the machine is quicker than it was.
			whole = whole * 3 / 4
			continue
		}
		// Opening the store checks all its pages.
		if diff := cmp.Diff(unbroken.Targets, attune(t, dir, args).result().Targets); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	dir, unbroken := busyProject(t)
	disk := t.TempDir()
	// Where no disk can be mounted, a limit on the size of files stands in for it.
	command := []string{"unshare", "-rm", "sh", "-c", `mount -t tmpfs -o size=400k none "$0" && "$@"; status=$?; cp "$0"/* .; exit $status`, disk}
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", disk).Run() != nil {
		command = []string{"sh", "-c", `(ulimit -f 800; exec "$@"); status=$?; cp "$0"/* .; exit $status`, disk}
	}
	run := prepare(t, dir, busyArgs+" --store "+disk+"/attune.db")
	run.Path, run.Args = need.Program(t, command[0]), append(command, run.Args...)
	run.start().exits(1).mustSay("make room on its disk")
	resumed := attune(t, dir, busyArgs).result()
	if diff := cmp.Diff(unbroken.Targets, resumed.Targets); diff != "" {
		t.Error(diff)
	}
}
