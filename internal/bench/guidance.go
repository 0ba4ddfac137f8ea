package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core/stats"
)

// guidance takes from a search of one shape each thing that the model knows, and
// counts the trials that it then needs to come near the best of all.
func guidance(_ context.Context, scratch string, shapes []string) error {
	conditions := []string{"", "'starts'", "'starts', 'constraints'", "'starts', 'order'"}
	strategies := []string{"hill", "anneal", "ga", "astar"}
	command := []string{"attune", "compare", "--json", "--strategies", strings.Join(strategies, ","), "--seeds", strconv.Itoa(*seeds),
		"--budget", strconv.Itoa(*trials), "--store", filepath.Join(cmp.Or(*keep, scratch), "guidance.db")}
	var problems []string
	for i, without := range conditions {
		problem, err := matmulProblem(shapes[0], "margin = 0, without = ["+without+"]")
		if err != nil {
			return err
		}
		problems = append(problems, filepath.Join(scratch, fmt.Sprint(i, ".toml")))
		check(os.WriteFile(problems[i], problem, 0o666))
	}
	var comparison struct {
		Runs []struct {
			Problem, Strategy string
			Curve             []*float64
		}
	}
	if err := runJSON(&comparison, append(command, problems...)...); err != nil {
		return err
	}
	best := math.Inf(1)
	for _, run := range comparison.Runs {
		if last := run.Curve[len(run.Curve)-1]; last != nil {
			best = min(best, *last)
		}
	}
	fmt.Println("| Within | Strategy | With all | No starts | No starts or constraints | No starts, levels reversed |\n|---|---|--:|--:|--:|--:|")
	for row := range 2 * len(strategies) {
		near, strategy := []float64{1.25, 1.1}[row/len(strategies)], strategies[row%len(strategies)]
		fmt.Printf("| %.0f%% | `%s` |", 100*(near-1), strategy)
		for _, problem := range problems {
			var needed []float64
			reached := 0
			for _, run := range comparison.Runs {
				if run.Problem != problem || run.Strategy != strategy {
					continue
				}
				trial := slices.IndexFunc(run.Curve, func(cost *float64) bool { return cost != nil && *cost <= near*best })
				if needed = append(needed, math.Inf(1)); trial >= 0 {
					needed[len(needed)-1], reached = float64(trial+1), reached+1
				}
			}
			fmt.Printf(" %s (%d) |", strings.Replace(fmt.Sprint(stats.Median(needed)), "+Inf", fmt.Sprint("over ", *trials), 1), reached)
		}
		fmt.Println()
	}
	fmt.Printf("\nThe best call took %g seconds.\n", best)
	return nil
}

func matmulProblem(shape, keys string) ([]byte, error) {
	var m, n, k int
	if _, err := fmt.Sscanf(shape, "%dx%dx%d", &m, &n, &k); err != nil {
		return nil, fmt.Errorf("%s is no shape such as 64x64x64", shape)
	}
	return fmt.Appendf(nil, "evaluator = {use = 'loopnest', nest = 'matmul', sizes = {M = %d, N = %d, K = %d}, %s}\nobjective.minimize = 'seconds'", m, n, k, keys), nil
}
