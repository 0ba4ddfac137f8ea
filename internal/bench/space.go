package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/stats"
)

// count times the peer's solving beside attune's, and beside attune's whole process.
func count(_ context.Context, _ string, problems []string) error {
	var theirs, ours struct{ Valid, Combinations, Seconds float64 }
	if err := runJSON(&theirs, *python, "internal/bench/peers/count.py", problems[0]); err != nil {
		return err
	}
	problem, err := problem.Read(problems[0])
	if err != nil {
		return err
	}
	var times, solving []float64
	for range 9 {
		start := time.Now()
		if err := runJSON(&ours, "attune", "space", problems[0], "--json"); err != nil {
			return err
		}
		times = append(times, time.Since(start).Seconds())

		start = time.Now()
		space, err := core.NewSpace(problem.Setup.Space)
		if err != nil {
			return err
		}
		space.Census()
		solving = append(solving, time.Since(start).Seconds())
	}
	if ours.Valid != theirs.Valid {
		return fmt.Errorf("attune counts %.0f points, and python-constraint %.0f", ours.Valid, theirs.Valid)
	}
	fmt.Printf("%.0f of %.0f are valid. python-constraint took %.2f s.\n", ours.Valid, ours.Combinations, theirs.Seconds)
	for i, took := range []float64{stats.Median(solving), stats.Median(times)} {
		fmt.Printf("attune's %s took %.1f ms: %.0f times faster.\n", []string{"count", "whole process"}[i], 1000*took, theirs.Seconds/took)
	}
	return nil
}

// scale searches a table of made-up costs over a problem's parameters.
func scale(_ context.Context, scratch string, problems []string) error {
	problem, err := writeTable(scratch, problems[0])
	if err != nil {
		return err
	}
	fmt.Println("| Trials | Seconds | Peak memory, MB |\n|--:|--:|--:|")
	for _, budget := range []int{1, 10_000, 100_000} {
		cmd := exec.Command("attune", "run", problem, "--budget", strconv.Itoa(budget), "-j", "1", "--store", filepath.Join(scratch, strconv.Itoa(budget)))
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		fmt.Printf("| %d | %.1f | %d |\n", budget, time.Since(start).Seconds(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss/1000)
	}
	return nil
}

func writeTable(scratch, problemFile string) (path string, err error) {
	problem, err := problem.Read(problemFile)
	if err != nil {
		return "", err
	}
	space, err := core.NewSpace(problem.Setup.Space)
	if err != nil {
		return "", err
	}
	var table []byte
	for _, p := range space.Params {
		table = fmt.Append(table, p.Name, ",")
	}
	table = append(table, "cost\n"...)
	for at := range space.Grid.All() {
		cost := float64(space.Grid.Point(at).Hash()[0]) / 64
		for k, i := range at {
			table, cost = fmt.Appendf(table, "%s,", space.Params[k].At(i)), cost+float64((i-2)*(i-2))
		}
		table = fmt.Appendln(table, cost)
	}
	path = filepath.Join(scratch, "p.toml")
	if err := os.WriteFile(filepath.Join(scratch, "t.csv"), table, 0o666); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte("evaluator = {use = 'table', file = 't.csv', metrics = ['cost']}\nobjective.minimize = 'cost'"), 0o666)
}
