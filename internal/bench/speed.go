package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/ga"
	"github.com/attune/attune/strategies/random"
)

// speed times a search without parts from a cold start, then gives its distinct
// points to opt and llc. Run it under taskset, so that each side has one core.
func speed(ctx context.Context, scratch string, files []string) error {
	wholeModule := auto.New()
	wholeModule.Parts = false
	chosen := map[string]core.Strategy{"auto": wholeModule, "ga": ga.New(), "random": random.Strategy{}}[*strategy]
	if chosen == nil {
		return fmt.Errorf("there is no strategy %q", *strategy)
	}
	fmt.Println("| File | `opt` + `llc`, ms a point | attune, ms a point | Times faster |\n|---|--:|--:|--:|")
	var ratios []float64
	for _, file := range files {
		var (
			points   []core.Point
			count    int
			ours     time.Duration
			commands [][][]string
			failed   error
		)
		start := time.Now()
		err := tune(ctx, scratch, file, chosen, func(worker *host.Evaluator, event core.Event) {
			count = event.Trials
			// The phase "baseline" is a run of clang, which one opt cannot stand for.
			if event.Trial != nil && count%*every == 0 && !slices.Contains(event.Trial.Point.Sequence, "baseline") {
				points = append(points, event.Trial.Point)
			}
			if event.Stop != "" {
				ours = time.Since(start)
				commands, failed = stockCommands(ctx, worker, file, scratch, points)
			}
		})
		if err != nil || failed != nil {
			return errors.Join(err, failed)
		}
		theirs, err := timeStockTools(file, scratch, commands)
		if err != nil {
			return err
		}
		stock, attune := 1000*theirs.Seconds()/float64(len(points)), 1000*ours.Seconds()/float64(count)
		ratios = append(ratios, stock/attune)
		fmt.Printf("| %s | %.0f | %.1f | %.1f |\n", filepath.Base(file), stock, attune, stock/attune)
	}
	fmt.Printf("| Geometric mean | | | **%.1f** |\n", geometricMean(ratios))
	return nil
}

// phaseLine matches a phase in an exported Makefile: its pipeline and its flags.
var phaseLine = regexp.MustCompile(`(?m)^\t\$\(PHASE\) -passes='?([^ ']+)'?(.*) && `)

// stockCommands returns one opt and one llc for each point. Each opt gets the
// whole list, so it keeps its analyses between passes: the fastest use of it.
func stockCommands(ctx context.Context, exporter core.Exporter, file, scratch string, points []core.Point) (commands [][][]string, err error) {
	in, out := filepath.Join(scratch, "in.bc"), filepath.Join(scratch, "out.bc")
	for _, p := range points {
		export, err := exporter.Export(ctx, []core.Choice{{Target: file, Point: &p}})
		if err != nil {
			return nil, err
		}
		var pipelines, flags []string
		for _, phase := range phaseLine.FindAllStringSubmatch(string(export.Files["Makefile"]), -1) {
			pipelines, flags = append(pipelines, phase[1]), append(flags, strings.Fields(phase[2])...)
		}
		// One opt cannot set an attribute between two passes, and is spared those phases.
		setsAttribute := func(phase string) bool { return strings.Contains(phase, "set:") }
		if len(pipelines) < len(slices.DeleteFunc(slices.Clone(p.Sequence), setsAttribute)) {
			return nil, fmt.Errorf("found only %d of %d phases in the export", len(pipelines), len(p.Sequence))
		}
		opt := append([]string{"opt-" + llvmVersion, "-passes=" + strings.Join(pipelines, ","), "-disable-verify", in, "-o", out}, flags...)
		llc := []string{"llc-" + llvmVersion, "-relocation-model=pic", "-disable-verify", "-filetype=obj", out, "-o", os.DevNull}
		for _, name := range slices.Sorted(maps.Keys(p.Params)) {
			if value := p.Params[name].String(); value != "default" {
				llc = append(llc, "-"+name+"="+value)
			}
		}
		commands = append(commands, [][]string{opt, llc})
	}
	return commands, nil
}

func timeStockTools(file, scratch string, commands [][][]string) (time.Duration, error) {
	if _, err := run("clang-"+llvmVersion, "-Oz", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", file, "-o", filepath.Join(scratch, "in.bc")); err != nil {
		return 0, err
	}
	start, failures := time.Now(), 0
	for _, point := range commands {
		for _, command := range point {
			if _, err := run(command...); err != nil {
				// A few odd orders do fail; many would mean that the commands are wrong.
				if failures++; failures > len(commands)/20 {
					return 0, err
				}
				break
			}
		}
	}
	return time.Since(start), nil
}
