package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// blas tunes each shape, and races the exported file with OpenBLAS and BLIS.
func blas(_ context.Context, scratch string, shapes []string) error {
	// The first two, which some machines set, slow OpenBLAS down.
	for _, name := range []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} {
		check(os.Unsetenv(name))
	}
	for _, name := range []string{"OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "OMP_NUM_THREADS"} {
		check(os.Setenv(name, "1"))
	}
	fmt.Println("| M×N×K | Tuning, s | attune, GFLOP/s | OpenBLAS | BLIS | Against the faster |\n|---|--:|--:|--:|--:|--:|")
	var ratios []float64
	var race struct {
		Kernel                 string
		Attune, OpenBLAS, BLIS float64
	}
	for _, shape := range shapes {
		var m, n, k int
		if _, err := fmt.Sscanf(shape, "%dx%dx%d", &m, &n, &k); err != nil {
			return fmt.Errorf("%s is no shape such as 64x64x64", shape)
		}
		dir := filepath.Join(scratch, shape)
		problem := fmt.Sprintf("evaluator = {use = 'loopnest', nest = 'matmul', sizes = {M = %d, N = %d, K = %d}}\nobjective.minimize = 'seconds'", m, n, k)
		check(os.WriteFile(dir+".toml", []byte(problem), 0o666))
		start := time.Now()
		if _, err := run("attune", "run", dir+".toml", "--time", *tuning, "--store", dir+".db", "--out", dir); err != nil {
			return err
		}
		took := time.Since(start)
		if _, err := run("cc", "-O2", "internal/bench/peers/race.c", filepath.Join(dir, "matmul.o"), "-ldl", "-lm", "-o", dir+"/race"); err != nil {
			return err
		}
		if err := runJSON(&race, append([]string{dir + "/race"}, strings.Split(shape, "x")...)...); err != nil {
			return err
		}
		ratios = append(ratios, race.Attune/max(race.OpenBLAS, race.BLIS))
		fmt.Printf("| %d×%d×%d | %.0f | %.1f | %.1f | %.1f | %.2f |\n", m, n, k, took.Seconds(), race.Attune, race.OpenBLAS, race.BLIS, ratios[len(ratios)-1])
	}
	fmt.Printf("\nGeometric mean: %.2f. OpenBLAS chose its %s kernel.\n", geometricMean(ratios), race.Kernel)
	return nil
}
