package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A tally counts the mutants of one kind.
type tally struct{ harmless, found, missed int }

// faults seeds them into the winners of some files, and counts those that the built-in check finds.
func faults(_ context.Context, scratch string, args []string) error {
	files, cflags := args, []string(nil)
	if dash := slices.Index(args, "--"); dash >= 0 {
		files, cflags = args[:dash], args[dash+1:]
	}
	tallies := make([]map[string]*tally, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			dir := filepath.Join(cmp.Or(*keep, scratch), filepath.Base(file))
			if err := buildStages(dir, file, cflags); err != nil {
				return err
			}
			var err error
			tallies[i], err = seedFaults(dir)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Println("| Fault | Shown to be harmless | Others | Found | Share |\n|---|--:|--:|--:|--:|")
	for _, kind := range append(slices.Clone(faultKinds), "All") {
		var sum tally
		for _, ofFile := range tallies {
			for other, t := range ofFile {
				if other == kind || kind == "All" {
					sum = tally{sum.harmless + t.harmless, sum.found + t.found, sum.missed + t.missed}
				}
			}
		}
		others := sum.found + sum.missed
		fmt.Printf("| %s | %d | %d | %d | %.1f%% |\n", kind, sum.harmless, others, sum.found, 100*float64(sum.found)/float64(others))
	}
	return nil
}

// buildStages tunes a file, and has its Makefile keep the winner's IR as first.bc, middle.bc and last.bc.
func buildStages(dir, file string, cflags []string) error {
	if _, err := os.Stat(filepath.Join(dir, "last.bc")); err == nil {
		return nil
	}
	tune := []string{"attune", "run", file, "-j", "1", "--budget", "60", "--store", dir + ".db", "--out", dir, "--"}
	if _, err := run(append(tune, cflags...)...); err != nil {
		return err
	}
	content, err := os.ReadFile(filepath.Join(dir, "Makefile"))
	if err != nil {
		return err
	}
	text := string(content)
	for stage, next := range map[string]string{
		"first": "\t$(PHASE) -passes=always-inline", "middle": "\tsed 's/-force/-force-remove/'", "last": "\t$(COMPILE) $(BACK)",
	} {
		if !strings.Contains(text, next) {
			return fmt.Errorf("the winner of %s has no sequences for its functions", file)
		}
		text = strings.Replace(text, next, "\tcp $(IR) "+stage+".bc\n"+next, 1)
	}
	if err := os.WriteFile(filepath.Join(dir, "stages.mk"), []byte(text), 0o666); err != nil {
		return err
	}
	_, err = run("make", "-f", "stages.mk", "-C", dir)
	return err
}

func seedFaults(dir string) (map[string]*tally, error) {
	text, err := run("opt-"+llvmVersion, "-S", filepath.Join(dir, "last.bc"))
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	rng := rand.New(rand.NewPCG(uint64(*seeds), 0))
	tallies := map[string]*tally{}
	all := mutantsOf(lines)
	for _, kind := range faultKinds {
		t := &tally{}
		tallies[kind] = t
		for _, i := range rng.Perm(len(all[kind]))[:min(*trials, len(all[kind]))] {
			m := all[kind][i]
			if err := t.add(dir, m, string(text), m.apply(lines)); err != nil {
				return nil, err
			}
		}
	}
	return tallies, nil
}

// add counts a mutant as harmless if LLVM makes the same code of it as of the winner. Any other is taken to change
// behaviour, though some do not.
func (t *tally) add(dir string, m mutant, winner, mutated string) error {
	passes := "default<O2>"
	if m.kind == wrongAttribute {
		passes = "instcombine<no-verify-fixpoint>,simplifycfg" // These act on it, and so make it a fault of the code.
	}
	before, err := codeOf(dir, "winner", winner, m.function, passes)
	if err != nil {
		return err
	}
	after, err := codeOf(dir, "mutant", mutated, m.function, passes)
	if err != nil || bytes.Equal(before, after) {
		t.harmless++ // It may not even be valid.
		return nil
	}
	path := filepath.Join(dir, "mutant.ll")
	for _, args := range [][]string{{"middle.bc", "--function", m.function}, {"first.bc"}} {
		check := exec.Command("attune", slices.Concat([]string{"equiv", filepath.Join(dir, args[0]), path}, args[1:])...)
		if failed, ok := errors.AsType[*exec.ExitError](check.Run()); ok && failed.ExitCode() == 1 {
			t.found++
			return nil
		}
	}
	t.missed++
	kept := filepath.Join(dir, fmt.Sprintf("missed-%s-%d.ll", m.function, m.line))
	fmt.Fprintf(os.Stderr, "%s has %q for %q\n", kept, m.lines[0], strings.Split(winner, "\n")[m.line])
	return os.Rename(path, kept)
}

// codeOf writes some IR to a file, and returns the assembly of one function after some passes.
func codeOf(dir, name, text, function, passes string) ([]byte, error) {
	path := filepath.Join(dir, name+".ll")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return nil, err
	}
	const script = `llvm-extract-$0 -func "$1" <"$2" | opt-$0 -passes="$3" | llc-$0 -asm-verbose=false | grep -v '^.\.file'`
	return run("sh", "-c", script, llvmVersion, function, path, passes)
}
