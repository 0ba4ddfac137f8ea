package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

// curveShares are the parts of the time at which a curve is read.
var curveShares = []float64{0.02, 0.05, 0.1, 0.2, 0.5, 1}

// A sizeCurve is one run on one file.
type sizeCurve struct {
	// baseline and winner are as the run reports them, from stock tools.
	baseline, winner float64
	// seconds has the evaluator's time up to the end of each trial, and sizes the best by then.
	seconds, sizes []float64
}

// at returns the best size after some time, as a share of the baseline.
func (c sizeCurve) at(seconds float64) float64 {
	done, _ := slices.BinarySearch(c.seconds, seconds)
	if done == 0 {
		return 1
	}
	return c.sizes[done-1] / c.baseline
}

// pacedAt returns the same trials, if each took so long.
func (c sizeCurve) pacedAt(trial time.Duration) sizeCurve {
	c.seconds = slices.Clone(c.seconds)
	for i := range c.seconds {
		c.seconds[i] = float64(i+1) * trial.Seconds()
	}
	return c
}

// curves runs this attune and a peer side by side, each with one evaluator, and gives size against time.
func curves(_ context.Context, scratch string, args []string) error {
	limit, err := time.ParseDuration(*tuning)
	if err != nil {
		return err
	}
	files, cflags := args, []string(nil)
	if dash := slices.Index(args, "--"); dash >= 0 {
		files, cflags = args[:dash], args[dash+1:]
	}
	all := map[string][]sizeCurve{}
	fmt.Println("| File | `clang -Oz` | The peer | attune | attune in a fifth of the time |\n|---|--:|--:|--:|--:|")
	for _, file := range files {
		var (
			ours, peers sizeCurve
			both        errgroup.Group
		)
		both.Go(func() (err error) {
			ours, err = runCurve("attune", filepath.Join(scratch, "ours-"+filepath.Base(file)), file, cflags)
			return err
		})
		both.Go(func() (err error) {
			peers, err = runCurve(*peer, filepath.Join(scratch, "peer-"+filepath.Base(file)), file, cflags)
			return err
		})
		if err := both.Wait(); err != nil {
			return err
		}
		stock, err := timeOptAndLLC(scratch, file, cflags)
		if err != nil {
			return err
		}
		all["attune"] = append(all["attune"], ours)
		all["The peer"] = append(all["The peer"], peers)
		all["`opt` + `llc`"] = append(all["`opt` + `llc`"], ours.pacedAt(stock))
		fmt.Printf("| %s | %.0f | %s | %s | %s |\n", filepath.Base(file), ours.baseline,
			percentBelow(peers.winner/peers.baseline), percentBelow(ours.winner/ours.baseline), percentBelow(ours.at(limit.Seconds()/5)))
	}
	printCurves(all, limit)
	return nil
}

func percentBelow(share float64) string { return fmt.Sprintf("%.1f%%", 100*(1-share)) }

func printCurves(all map[string][]sizeCurve, limit time.Duration) {
	mean := func(name string, share func(sizeCurve) float64) string {
		var shares []float64
		for _, c := range all[name] {
			shares = append(shares, share(c))
		}
		return percentBelow(geometricMean(shares))
	}
	winner := func(c sizeCurve) float64 { return c.winner / c.baseline }
	fifth := func(c sizeCurve) float64 { return c.at(limit.Seconds() / 5) }
	fmt.Printf("| Geometric mean | | %s | %s | %s |\n\n", mean("The peer", winner), mean("attune", winner), mean("attune", fifth))

	fmt.Println("| Seconds | attune | The peer | `opt` + `llc` |\n|--:|--:|--:|--:|")
	for _, share := range curveShares {
		at := func(c sizeCurve) float64 { return c.at(share * limit.Seconds()) }
		fmt.Printf("| %.3g | %s | %s | %s |\n", share*limit.Seconds(), mean("attune", at), mean("The peer", at), mean("`opt` + `llc`", at))
	}
}

func runCurve(attune, store, file string, cflags []string) (c sizeCurve, err error) {
	var result struct {
		Targets []struct{ Baseline, Best struct{ Objective float64 } }
	}
	command := []string{attune, "run", file, "--json", "-j", "1", "--time", *tuning, "--store", store, "--"}
	if err := runJSON(&result, append(command, cflags...)...); err != nil {
		return c, err
	}
	c.baseline = result.Targets[0].Baseline.Objective
	c.winner = result.Targets[0].Best.Objective

	text, err := run(attune, "trials", "--store", store)
	if err != nil {
		return c, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return c, err
	}
	seconds, best := 0.0, c.baseline
	for _, row := range rows[1:] {
		took, err := strconv.ParseFloat(row[slices.Index(rows[0], "evaluator_seconds")], 64)
		if err != nil {
			return c, err
		}
		// The cache's answers take no time, and a trial that failed has no size.
		if !slices.Contains([]string{"attempted", "active"}, row[slices.Index(rows[0], "answer")]) {
			seconds += took
		}
		if size, err := strconv.ParseFloat(row[slices.Index(rows[0], "objective")], 64); err == nil {
			best = min(best, size)
		}
		c.seconds = append(c.seconds, seconds)
		c.sizes = append(c.sizes, best)
	}
	return c, nil
}

// timeOptAndLLC returns the least time of one run of each, with the passes of -Oz.
func timeOptAndLLC(scratch, file string, cflags []string) (time.Duration, error) {
	in, out := filepath.Join(scratch, "in.bc"), filepath.Join(scratch, "out.bc")
	front := []string{"clang-" + llvmVersion, "-Oz", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", file, "-o", in}
	if _, err := run(append(front, cflags...)...); err != nil {
		return 0, err
	}
	var times []time.Duration
	for range 3 {
		start := time.Now()
		if _, err := run("opt-"+llvmVersion, "-passes=default<Oz>", "-disable-verify", in, "-o", out); err != nil {
			return 0, err
		}
		if _, err := run("llc-"+llvmVersion, "-disable-verify", "-filetype=obj", out, "-o", out+".o"); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	return slices.Min(times), nil
}
