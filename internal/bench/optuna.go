package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/stats"
)

var optunaModes = []string{"multivariate", "no-multivariate"}

type study struct {
	Curve []*float64
}

// medians returns the median best after each trial.
func medians(studies []study) (curve []float64) {
	for i := range studies[0].Curve {
		var bests []float64
		for _, s := range studies {
			bests = append(bests, *cmp.Or(s.Curve[i], new(math.Inf(1))))
		}
		curve = append(curve, stats.Median(bests))
	}
	return curve
}

func optuna(problemFile, mode string, flags ...string) ([]byte, error) {
	problem, err := problem.Read(problemFile)
	if err != nil {
		return nil, err
	}
	var table string
	if err := json.Unmarshal(problem.Setup.Settings["file"], &table); err != nil {
		return nil, err
	}
	return run(append([]string{*python, "internal/bench/peers/optuna_tpe.py", filepath.Join(problem.Setup.Dir, table), "--" + mode}, flags...)...)
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// optunaCurve takes the better mode's median after each trial.
func optunaCurve(scratch, problem string) (best []float64, err error) {
	best = slices.Repeat([]float64{math.Inf(1)}, 200)
	for _, mode := range optunaModes {
		kept := filepath.Join(cmp.Or(*keep, scratch), stem(problem)+"."+mode+".json")
		out, err := os.ReadFile(kept)
		if err != nil {
			if out, err = optuna(problem, mode, "--seeds", fmt.Sprint(*seeds)); err != nil {
				return nil, err
			}
		}
		var studies []study
		if err := cmp.Or(json.Unmarshal(out, &studies), os.WriteFile(kept, out, 0o666)); err != nil {
			return nil, err
		}
		for i, median := range medians(studies) {
			best[i] = min(best[i], median)
		}
	}
	return best, nil
}

func quality(_ context.Context, scratch string, problems []string) error {
	fmt.Println("| Table | At 50: auto, Optuna | At 100 | At 200 | Trials to Optuna's 200 |\n|---|--:|--:|--:|--:|")
	wins := 0
	for _, problem := range problems {
		theirs, err := optunaCurve(scratch, problem)
		if err != nil {
			return err
		}
		var compared struct{ Runs []study }
		if err := runJSON(&compared, "attune", "compare", problem, "--strategies", "auto", "--seeds", fmt.Sprint(*seeds), "--budget", "200", "--json", "--store", filepath.Join(scratch, "s.db")); err != nil {
			return err
		}
		ours := medians(compared.Runs)
		fmt.Printf("| %s ", stem(problem))
		for _, budget := range []int{50, 100, 200} {
			if fmt.Printf("| %.5g, %.5g ", ours[budget-1], theirs[budget-1]); ours[budget-1] <= theirs[budget-1] {
				wins++
			}
		}
		if i := slices.IndexFunc(ours, func(best float64) bool { return best <= theirs[199] }); i >= 0 {
			fmt.Printf("| %d |\n", i+1)
		} else {
			fmt.Println("| over 200 |")
		}
	}
	fmt.Printf("\nauto is as good or better in %d of %d cases.\n", wins, 3*len(problems))
	return nil
}

// overhead charges attune with its whole process, from start to exit, and Optuna
// only with choosing points.
func overhead(_ context.Context, scratch string, problems []string) error {
	fmt.Println("| Table | Optuna's faster mode, ms a trial | attune, ms a trial | Times faster |\n|---|--:|--:|--:|")
	for _, problem := range problems {
		theirs := math.Inf(1)
		for _, mode := range optunaModes {
			var studies []struct{ Seconds float64 }
			out, err := optuna(problem, mode, "--seeds", "1", "--trials", "1000")
			if err := cmp.Or(err, json.Unmarshal(out, &studies)); err != nil {
				return err
			}
			theirs = min(theirs, studies[0].Seconds)
		}
		var times []float64
		for i := range 5 {
			start := time.Now()
			if _, err := run("attune", "run", problem, "--budget", "1000", "-j", "1", "--store", filepath.Join(scratch, fmt.Sprint(stem(problem), i))); err != nil {
				return err
			}
			times = append(times, time.Since(start).Seconds())
		}
		ours := stats.Median(times)
		fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", stem(problem), theirs, ours, theirs/ours)
	}
	return nil
}
