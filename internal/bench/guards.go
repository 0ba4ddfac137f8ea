package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/internal/audit"
)

// guards tunes each file with every default, builds its winner through attune cc, and compares
// that with clang's object by outside tools. A file that links is also run. Flags follow "--".
func guards(ctx context.Context, scratch string, args []string) error {
	files, cflags := args, []string{}
	if dash := slices.Index(args, "--"); dash >= 0 {
		files, cflags = args[:dash], args[dash+1:]
	}
	var ratios []float64
	failed := 0
	for i, file := range files {
		dir := filepath.Join(scratch, fmt.Sprint(i))
		if *keep != "" {
			dir = filepath.Join(*keep, filepath.Base(file))
		}
		ratio, verdict, err := auditFile(ctx, dir, file, cflags)
		if err != nil {
			verdict = "FAILED: " + err.Error()
			failed++
		} else {
			ratios = append(ratios, ratio)
		}
		fmt.Printf("%s\t%.1f%% smaller\t%s\n", file, 100*(1-ratio), verdict)
	}
	fmt.Printf("%d of %d files failed. The others are %.1f%% smaller.\n", failed, len(files), 100*(1-geometricMean(ratios)))
	if failed > 0 {
		return errors.New("a winner differs from its baseline")
	}
	return nil
}

func auditFile(ctx context.Context, dir, file string, cflags []string) (ratio float64, verdict string, err error) {
	var result struct {
		Targets []struct{ Best struct{ Objective int } }
	}
	tune := []string{"attune", "run", file, "--json", "--store", filepath.Join(dir, "store.db"), "--out", dir, "--"}
	if err := runJSON(&result, append(tune, cflags...)...); err != nil {
		return 1, "", err
	}
	clang := slices.Concat([]string{"clang-" + llvmVersion, "-Oz", "-fstack-usage"}, cflags, []string{"-c", file, "-o"})
	cc := []string{"attune", "cc", "--winners", filepath.Join(dir, "attune-winners.toml")}
	baseline, err := buildAndRun(ctx, clang, filepath.Join(dir, "baseline"))
	if err != nil {
		return 1, "", err
	}
	winner, err := buildAndRun(ctx, append(cc, clang...), filepath.Join(dir, "winner"))
	if err != nil {
		return 1, "", err
	}
	faults := audit.Compare(baseline.object, winner.object)
	if reported := result.Targets[0].Best.Objective; reported != winner.size {
		faults = append(faults, fmt.Sprintf("attune reported %d bytes, and built %d", reported, winner.size))
	}
	if winner.behaviour != baseline.behaviour {
		faults = append(faults, fmt.Sprintf("the baseline gives %q, and the winner %q", baseline.behaviour, winner.behaviour))
	}
	if faults != nil {
		return 1, "", errors.New(strings.Join(faults, "; "))
	}
	return float64(winner.size) / float64(baseline.size), fmt.Sprintf("%.50q", winner.behaviour), nil
}

type audited struct {
	object    *audit.Object
	size      int
	behaviour string
}

// buildAndRun takes a command that lacks only its output.
func buildAndRun(ctx context.Context, compile []string, stem string) (a audited, err error) {
	if _, err := run(append(slices.Clone(compile), stem+".o")...); err != nil {
		return a, err
	}
	if a.object, err = audit.Read("objdump", stem+".o"); err != nil {
		return a, err
	}
	if a.size, err = textAndData(stem + ".o"); err != nil {
		return a, err
	}
	// Programs print their own names, so both get the same.
	program := filepath.Join(filepath.Dir(stem), "program")
	if _, err := run("clang-"+llvmVersion, stem+".o", "-lm", "-o", program); err != nil {
		a.behaviour = "it is no whole program"
		return a, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program)
	output, _ := cmd.Output() // The status is compared too.
	a.behaviour = fmt.Sprint(string(output), cmd.ProcessState)
	return a, os.Remove(program)
}
