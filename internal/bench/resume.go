package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins"
)

// serveSum makes this program an evaluator that takes no time and no memory.
func serveSum() {
	plugins.ServeFunction(func(_ context.Context, _ core.Setup, p core.Point) (core.Metrics, error) {
		return core.Metrics{"value": float64(p.Params["a"].Int*7919%1009 + p.Params["b"].Int*p.Params["c"].Int)}, nil
	})
}

// resume fills a store with so many trials, and times the command that adds ten.
func resume(ctx context.Context, scratch string, counts []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	problem, err := writeProblem(scratch, fmt.Sprintf("evaluator.use = %q\nparam = [{name = 'a', min = 1, max = 9999}, {name = 'b', min = 1, max = 9999}, {name = 'c', min = 1, max = 9999}]", self))
	if err != nil {
		return err
	}
	fmt.Println("| Trials | Store | To resume | Peak memory |\n|--:|--:|--:|--:|")
	for _, count := range counts {
		n, err := strconv.Atoi(count)
		store := filepath.Join(scratch, count+".db")
		if err == nil {
			_, err = timeRun(ctx, problem, "--strategy", "random", "--budget", count, "--store", store)
		}
		info, absent := os.Stat(store)
		if err := errors.Join(err, absent); err != nil {
			return err
		}
		r, err := timeRun(ctx, problem, "--strategy", "random", "--budget", strconv.Itoa(n+10), "--store", store)
		if err != nil || r.Counts.Measured != 10 {
			return errors.Join(err, fmt.Errorf("the resumed run measured %d points", r.Counts.Measured))
		}
		fmt.Printf("| %d | %d MB | %.1f s | %d MB |\n", n, info.Size()>>20, r.wall.Seconds(), r.megabytes)
	}
	return nil
}
