package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// speeds is a line of what peers/race.c prints. A peer that takes no part has 0.
type speeds struct{ Attune, MKL, JIT, Xsmm, OpenBLAS, BLIS, Peak float64 }

// blas tunes one export for the shapes before the word untuned, and races it with the peers on all.
func blas(_ context.Context, scratch string, args []string) error {
	tuned, untuned := args, []string(nil)
	if at := slices.Index(args, "untuned"); at >= 0 {
		tuned, untuned = args[:at], args[at+1:]
	}
	dir := cmp.Or(*keep, scratch)
	if err := tuneGemm(dir, tuned); err != nil {
		return err
	}
	race := filepath.Join(dir, "race")
	_, err := run("cc", "-O2", "-march=native", "-fopenmp", "internal/bench/peers/race.c", filepath.Join(dir, "out", "attune_dgemm.o"),
		"-lxsmm", "-lxsmmnoblas", "-ldl", "-lm", "-o", race)
	if err != nil {
		return err
	}
	setThreadsOfPeers()
	fastest := func(s speeds) float64 { return max(s.MKL, s.JIT, s.Xsmm, s.OpenBLAS, s.BLIS) }
	if err := printRace(race, tuned, "the fastest", fastest); err != nil {
		return err
	}
	return printRace(race, untuned, "OpenBLAS", func(s speeds) float64 { return s.OpenBLAS })
}

func tuneGemm(dir string, shapes []string) error {
	var items []string
	for _, shape := range shapes {
		items = append(items, "["+strings.ReplaceAll(shape, "x", ", ")+"]")
	}
	const layout = "evaluator = {use = 'loopnest', nest = 'gemm', threads = %d, shapes = [%s]}\nobjective.minimize = 'seconds'\n"
	problem := filepath.Join(dir, "gemm.toml")
	check(os.MkdirAll(dir, 0o777))
	check(os.WriteFile(problem, fmt.Appendf(nil, layout, *threads, strings.Join(items, ", ")), 0o666))
	_, err := run("attune", "run", problem, "--time", *tuning, "--budget", fmt.Sprint(*trials),
		"--store", filepath.Join(dir, "gemm.db"), "--out", filepath.Join(dir, "out"))
	return err
}

func setThreadsOfPeers() {
	// These two, which some machines set, slow OpenBLAS down.
	for _, name := range []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} {
		check(os.Unsetenv(name))
	}
	for _, name := range []string{"OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "OMP_NUM_THREADS"} {
		check(os.Setenv(name, fmt.Sprint(*threads)))
	}
	check(os.Setenv("MKL_THREADING_LAYER", "sequential"))
	if *threads > 1 {
		check(os.Setenv("MKL_THREADING_LAYER", "gnu"))
		check(os.Setenv("RACE_PAUSES", "1"))
	}
}

func printRace(race string, shapes []string, peerName string, peer func(speeds) float64) error {
	if len(shapes) == 0 {
		return nil
	}
	output, err := run(append([]string{race}, shapes...)...)
	if err != nil {
		return err
	}
	fmt.Printf("| M×N×K | attune | MKL | MKL's JIT | libxsmm | OpenBLAS | BLIS | Against %s |\n|---|--:|--:|--:|--:|--:|--:|--:|\n", peerName)
	lines := json.NewDecoder(bytes.NewReader(output))
	var ratios, peaks []float64
	for _, shape := range shapes {
		var s speeds
		if err := lines.Decode(&s); err != nil {
			return err
		}
		fmt.Printf("| %s |", strings.ReplaceAll(shape, "x", "×"))
		for _, speed := range []float64{s.Attune, s.MKL, s.JIT, s.Xsmm, s.OpenBLAS, s.BLIS} {
			if speed > 0 {
				fmt.Printf(" %.1f (%.0f%%)", speed, 100*speed/s.Peak/float64(*threads))
			}
			fmt.Print(" |")
		}
		fmt.Printf(" %.2f |\n", s.Attune/peer(s))
		ratios = append(ratios, s.Attune/peer(s))
		peaks = append(peaks, s.Peak)
	}
	fmt.Printf("\nGeometric mean: %.2f. One core's peak: %.0f GFLOP/s.\n\n", geometricMean(ratios), geometricMean(peaks))
	return nil
}
