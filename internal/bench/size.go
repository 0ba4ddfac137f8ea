package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// size does what a user would: run, export and make. It trusts only the size
// program, and fails if attune reported anything else.
func size(_ context.Context, scratch string, files []string) error {
	store, out := filepath.Join(scratch, "store.db"), filepath.Join(scratch, "out")
	text, err := run(append([]string{"attune", "run", "--json", "--budget", strconv.Itoa(*trials), "--store", store}, files...)...)
	if err != nil {
		return err
	}
	var result struct {
		Seconds float64
		Targets []struct {
			Trials int
			Best   struct{ Objective int }
		}
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return err
	}
	if _, err := run(append([]string{"attune", "export", "--out", out, "--store", store}, files...)...); err != nil {
		return err
	}
	if _, err := run("make", "-C", out); err != nil {
		return err
	}

	fmt.Println("| File | Lines | `clang -Oz` | attune | Smaller by |\n|---|--:|--:|--:|--:|")
	var ratios []float64
	for i, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		plain := filepath.Join(scratch, "plain.o")
		if _, err := run("clang-"+llvmVersion, "-Oz", "-c", file, "-o", plain); err != nil {
			return err
		}
		baseline, err := textAndData(plain)
		if err != nil {
			return err
		}
		built, err := textAndData(filepath.Join(out, strings.TrimSuffix(filepath.Base(file), ".c")+".o"))
		if err != nil {
			return err
		}
		if reported := result.Targets[i].Best.Objective; reported != built {
			return fmt.Errorf("%s: attune reported %d bytes, but make built %d", file, reported, built)
		}
		ratios = append(ratios, float64(built)/float64(baseline))
		fmt.Printf("| %s | %d | %d | %d | %.1f%% |\n", filepath.Base(file), bytes.Count(source, []byte("\n")), baseline, built, 100*(1-ratios[i]))
	}
	fmt.Printf("| Geometric mean | | | | **%.1f%%** |\n\nThe run took %.0f s.\n", 100*(1-geometricMean(ratios)), result.Seconds)
	return nil
}

func textAndData(object string) (int, error) {
	out, err := run("size", object)
	if err != nil {
		return 0, err
	}
	var text, data int
	_, row, _ := strings.Cut(string(out), "\n")
	_, err = fmt.Sscan(row, &text, &data)
	return text + data, err
}
