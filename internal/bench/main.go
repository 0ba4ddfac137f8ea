// Bench measures the figures in docs/benchmarks.md:
//
//	go run ./internal/bench size   [-trials N] FILE.c...
//	go run ./internal/bench curves -peer ATTUNE [-time D] FILE.c... [-- CFLAG...]
//	go run ./internal/bench guards [-keep DIR] FILE.c... [-- CFLAG...]
//	go run ./internal/bench faults [-trials N] [-seeds N] [-keep DIR] FILE.c... [-- CFLAG...]
//	go run ./internal/bench speed  [-trials N] [-strategy auto|ga|random] [-every N] FILE.c...
//	go run ./internal/bench memory [-trials N] FILE.c
//	go run ./internal/bench quality  [-seeds N] [-python PATH] [-keep DIR] TABLE.toml...
//	go run ./internal/bench overhead [-python PATH] TABLE.toml...
//	go run ./internal/bench count    [-python PATH] PROBLEM.toml
//	go run ./internal/bench scale    PROBLEM.toml
//	go run ./internal/bench blas     [-time D] [-trials N] [-threads N] [-keep DIR] MxNxK... [untuned MxNxK...]
//	go run ./internal/bench guidance [-trials N] [-seeds N] [-keep DIR] MxNxK
//	go run ./internal/bench placebo  [-trials N] RUNS
//	go run ./internal/bench arm      "PROGRAM [ARG...]"...
//	go run ./internal/bench rtl      "FILE.c... [-- ARG...]"...
//	go run ./internal/bench tiers|generations|optima [-seeds N] PROBLEM.toml...
//	go run ./internal/bench workers  [-trials N] [-wait SECONDS] [-slots N] [-strategy A,B] WORKERS
//	go run ./internal/bench waiting  [-trials N] [-wait SECONDS] FILE.c...
//	go run ./internal/bench ceiling  [-trials N] [-slots N] WORKERS
//	go run ./internal/bench resume   TRIALS...
//
// It runs the attune and the clang-19, opt-19 and llc-19 that are on the PATH,
// and is meant for the root of the checkout.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
)

var (
	flags    = flag.NewFlagSet("bench", flag.ExitOnError)
	trials   = flags.Int("trials", 2000, "trials for each file")
	seeds    = flags.Int("seeds", 1, "seeds for each table or function, or the one seed of faults")
	every    = flags.Int("every", 1, "time opt and llc, which remember nothing, on every Nth point only")
	strategy = flags.String("strategy", "auto", "the strategy whose points are used")
	wait     = flags.Float64("wait", 0.2, "the seconds that a worker's trial takes")
	slots    = flags.Int("slots", 1, "evaluators of each worker")
	threads  = flags.Int("threads", 1, "the threads of a matrix multiply")
	tuning   = flags.String("time", "90s", "the time to search each file, or all shapes")
	peer     = flags.String("peer", "", "another attune, such as the last release")
	python   = flags.String("python", "python3", "a Python that has optuna and python-constraint")
	keep     = flags.String("keep", "", "keep Optuna's curves, which its seeds decide, guidance's store, or the builds of blas, guards and faults, in this folder")
)

const llvmVersion = "19"

func main() {
	if os.Getenv("ATTUNE_PLUGIN") != "" {
		serveSum()
		return
	}
	benchmarks := map[string]func(ctx context.Context, scratch string, files []string) error{
		"size": size, "curves": curves, "speed": speed, "memory": memory, "quality": quality, "overhead": overhead, "count": count, "scale": scale, "blas": blas, "guidance": guidance, "placebo": placebo,
		"arm": simulator, "rtl": compiler, "tiers": tiers, "generations": generations, "optima": optima,
		"workers": workers, "waiting": waiting, "ceiling": ceiling, "resume": resume, "guards": guards, "faults": faults,
	}
	if len(os.Args) < 3 || benchmarks[os.Args[1]] == nil {
		log.Fatalf("usage: bench %s [FLAG...] FILE...", strings.Join(slices.Sorted(maps.Keys(benchmarks)), "|"))
	}
	check(flags.Parse(os.Args[2:]))
	check(os.Setenv("ATTUNE_LLVM", llvmVersion))
	scratch, err := os.MkdirTemp("", "bench-")
	check(err)
	err = benchmarks[os.Args[1]](context.Background(), scratch, flags.Args())
	check(errors.Join(err, os.RemoveAll(scratch)))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// run returns a command's standard output.
func run(command ...string) ([]byte, error) {
	out, err := exec.Command(command[0], command[1:]...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%v: %w\n%s", command, err, failed.Stderr)
	}
	return out, err
}

// runJSON reads a command's standard output into a value.
func runJSON(into any, command ...string) error {
	out, err := run(command...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}
