package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/attune/attune/internal/need"
)

// hostile is a problem's name that a page or a spreadsheet might obey.
const hostile = "=<img>&.toml"

// tables returns a folder with two problems on one table, whose best is 100 at a = 3, b = 11.
func tables(t *testing.T) string {
	rows := "a,b,speed\n"
	for a := range 20 {
		for b := range 20 {
			speed := fmt.Sprint(100 - (a-3)*(a-3) - (b-11)*(b-11))
			if a > 12 {
				speed = ""
			}
			rows += fmt.Sprintf("%d,%d,%s\n", a, b, speed)
		}
	}
	const evaluator = "evaluator = { use = 'table', file = 't.csv', metrics = ['speed'] }\n"
	return need.Files(t, map[string]string{"t.csv": rows, "up.toml": evaluator + "objective.maximize = 'speed'", hostile: evaluator + "objective.minimize = '200 - speed'"})
}

type comparisonDocument struct {
	Format int
	Runs   []struct {
		Problem, Strategy string
		Seed              int
		Curve             []*float64
	}
	Summary []struct {
		Problem, Strategy string
		Rank, Runs        int
		Score             float64
		Tied              []string `json:"no_clear_difference"`
		BestKnown         float64  `json:"best_known"`
	}
}

func TestCompare(t *testing.T) {
	dir := tables(t)
	var d comparisonDocument
	out := attune(t, dir, "compare up.toml "+hostile+" --strategies auto,random,hill,hill:restarts=true --seeds 20 --budget 40 --json --csv runs.csv").exits(0).stdout.String()
	if err := json.Unmarshal([]byte(out), &d); err != nil || d.Format != 1 || len(d.Runs) != 2*4*20 || len(d.Summary) != 3*4 {
		t.Fatalf("%v: %d runs and %d standings", err, len(d.Runs), len(d.Summary))
	}

	// The scores of the first problem, from its curves alone.
	means, worst := map[string]*[40]float64{}, math.Inf(1)
	for _, run := range d.Runs[:80] {
		worst = min(worst, *run.Curve[slices.IndexFunc(run.Curve, func(x *float64) bool { return x != nil })])
		means[run.Strategy] = new([40]float64)
	}
	for _, run := range d.Runs[:80] {
		for i, best := range run.Curve {
			if best == nil {
				best = &worst
			}
			means[run.Strategy][i] += *best / 20
		}
	}
	for _, s := range d.Summary[:4] {
		want := 0.0
		for i, random := range means["random"] {
			want += (means[s.Strategy][i] - random) / (100 - random) / 40
		}
		if math.Abs(s.Score-want) > 1e-6 || s.BestKnown != 100 || s.Problem != "up.toml" {
			t.Errorf("got %+v, want the score %v", s, want)
		}
		if s.Strategy == "hill" && !slices.Contains(s.Tied, "hill:restarts=true") || s.Strategy == "auto" && (s.Rank != 1 || slices.Contains(s.Tied, "random")) {
			t.Errorf("got %+v", s)
		}
	}

	single := attune(t, dir, "run up.toml --seed 7 --budget 40 --strategy random --json --no-cache").result()
	if run := d.Runs[26]; run.Strategy != "random" || run.Seed != 7 || *run.Curve[39] != single.Targets[0].Best.Objective {
		t.Errorf("the run %+v is not that of attune run, %+v", run, single)
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, "runs.csv"))).ReadAll()
	if err != nil || len(rows) != 1+160*40 || rows[len(rows)-1][0] != "'"+hostile {
		t.Errorf("%v: %d rows", err, len(rows))
	}
}

func TestCompareErrors(t *testing.T) {
	dir := tables(t)
	for args, want := range map[string]string{
		"--strategies auto,tep":                    `did you mean "tpe"?`,
		"--strategies ga,ga":                       "ga is named twice",
		"--strategies ga --option population=8":    "must begin with one of the strategies",
		"--strategies ga --option ga.population=2": "must be from 4",
		"--seeds 0":                      "at least 1",
		"--seeds 100000 --budget 100000": "passes the limit",
		"--html absent/r.html":           "there is no folder absent",
		"--csv t.csv":                    "name another place",
	} {
		if got := attune(t, dir, "compare up.toml "+args).exits(2).stderr.String(); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", args, got)
		}
	}
	if got := attune(t, dir, "compare up.toml --strategies auto,exhaustive --seeds 5").exits(0).stdout.String(); !strings.Contains(got, "no clear difference: 2 strategies need at least 6 seeds") {
		t.Error(got)
	}
	if got := attune(t, commandProblem(t, "echo oops; false", "", lowest), "compare p.toml --seeds 2").exits(1).stderr.String(); !strings.Contains(got, "| oops") {
		t.Error(got)
	}
}

func TestPageInChromium(t *testing.T) {
	ctx, dir := openBrowser(t), tables(t)
	attune(t, dir, "compare "+hostile+" --strategies hill,random,ga --seeds 8 --budget 40 --html r.html").exits(0)
	const look = `[
		document.querySelector("h2").textContent,
		[...document.querySelectorAll("polyline, polygon")].filter(e => e.getBoundingClientRect().width > 1 && e.getBoundingClientRect().height > 5).length,
		document.querySelectorAll(".standings tbody tr").length,
		document.querySelectorAll("img, script").length + performance.getEntriesByType("resource").length,
	].join(" ")`
	lookAfter := func(steps ...chromedp.Action[chromedp.Void]) string {
		err := chromedp.Do(ctx, steps...)
		seen, failed := chromedp.Run(ctx, chromedp.Evaluate[string](look))
		if err != nil || failed != nil {
			t.Fatal(err, failed)
		}
		return seen
	}
	all := lookAfter(chromedp.EmulateViewport(1400, 900), chromedp.Navigate("file://"+filepath.Join(dir, "r.html")))
	fewer := lookAfter(chromedp.Click(chromedp.CSS("#show0")))
	// Two charts have a line and a band for each strategy.
	if all != hostile+" 12 3 0" || fewer != hostile+" 8 3 0" {
		t.Errorf("got %q, then %q", all, fewer)
	}
}

func TestSpaceAndStrategies(t *testing.T) {
	dir := commandProblem(t, "", "run = ['./not-yet-built', '{x}']\n[space]\nconstraints = ['x % 3 == 0']", lowest)
	var space struct{ Valid, Combinations int }
	if err := json.Unmarshal([]byte(attune(t, dir, "space p.toml --json").exits(0).stdout.String()), &space); err != nil || space.Valid != 3 || space.Combinations != 10 {
		t.Error(space, err)
	}
	if got := attune(t, tables(t), "space up.toml").exits(0).stdout.String(); !strings.Contains(got, "400 of 400") {
		t.Error(got)
	}
	if got := attune(t, dir, "strategies").exits(0).stdout.String(); !strings.Contains(got, "\n  population = 20 ") || !strings.Contains(got, "tpe: ") {
		t.Error(got)
	}
}
