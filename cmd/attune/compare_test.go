package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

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
	Format  int
	Verdict string
	TooFew  bool `json:"too_few"`
	Runs    []struct {
		Problem, Strategy string
		Seed              int
		Score             float64
		Curve             []*float64
		Seconds           []float64
	}
	Summary []struct {
		Problem, Strategy string
		Rank, Runs        int
		Score             float64
		MethodologyScore  *float64 `json:"methodology_score"`
		Tied              []string `json:"no_clear_difference"`
		Best              struct{ Median float64 }
		BestKnown         float64 `json:"best_known"`
	}
	Pairs []struct {
		Problem string
		P       float64
	}
	Problems []struct {
		Noise  string
		Faults map[string]string
	}
	Counts struct{ Measured int }
}

func (i *invocation) comparison() (d comparisonDocument) {
	i.t.Helper()
	if err := json.Unmarshal([]byte(i.exits(0).stdout.String()), &d); err != nil {
		i.t.Fatal(err)
	}
	return d
}

func TestCompare(t *testing.T) {
	dir := tables(t)
	var d comparisonDocument
	out := attune(t, dir, "compare up.toml "+hostile+" --strategies auto,random,hill,hill:restarts=true --seeds 20 --budget 40 --json --csv runs.csv").exits(0).stdout.String()
	if err := json.Unmarshal([]byte(out), &d); err != nil || d.Format != 1 || len(d.Runs) != 2*4*20 || len(d.Summary) != 3*4 {
		t.Fatalf("%v: %d runs and %d standings", err, len(d.Runs), len(d.Summary))
	}

	// The scores of the first problem, from its curves and the chance that each row is the best of so many draws.
	var speeds []float64
	for a := range 13 {
		for b := range 20 {
			speeds = append(speeds, float64(100-(a-3)*(a-3)-(b-11)*(b-11)))
		}
	}
	worst := slices.Min(speeds)
	speeds = slices.Sorted(slices.Values(append(speeds, slices.Repeat([]float64{worst}, 140)...)))
	var random [40]float64
	for n := range random {
		for i := n; i < 400; i++ {
			random[n] += speeds[i] * combin.GeneralizedBinomial(float64(i), float64(n)) / combin.GeneralizedBinomial(400, float64(n+1))
		}
	}
	means := map[string]*[40]float64{}
	for _, run := range d.Runs[:80] {
		means[run.Strategy] = cmp.Or(means[run.Strategy], new([40]float64))
		for i, best := range run.Curve {
			means[run.Strategy][i] += *cmp.Or(best, &worst) / 20
		}
	}
	for _, s := range d.Summary[:4] {
		want := 0.0
		for i, random := range random {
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
		"--time 1m":                      "which this table does not say",
		"--cutoff 0.95 --budget 9":       "sets the budget itself",
		"--cutoff 95":                    "at most 1",
		"--out t.csv":                    "cannot write in",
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
