package search_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/internal/toy"
)

// A fakePool lends one evaluator to so many trials at once.
type fakePool struct {
	toy.Compiler
	out chan struct{}
}

func (s *fakePool) Lend(ctx context.Context, _ core.Request, _ int64) (eval.Lease, error) {
	select {
	case s.out <- struct{}{}:
		return s, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *fakePool) Release() { <-s.out }

func TestAPoolChangesNoTrialAndRepeatsNoWork(t *testing.T) {
	for _, total := range []int{0, 300} {
		alone := new(toy.Compiler)
		config := alone.Config(wander, 200, 1)
		config.TotalBudget = total
		want, wantTrials := toy.Tune(t, config)
		for _, size := range []int{1, 50} {
			home, pool := new(toy.Compiler), &fakePool{out: make(chan struct{}, size)}
			config.Workers, config.Pool = []core.Evaluator{home}, pool
			got, trials := toy.Tune(t, config)
			for i, target := range got.Targets {
				if diff := cmp.Diff(want.Targets[i].Best, target.Best) + cmp.Diff(wantTrials, trials, toy.Same); diff != "" {
					t.Fatal(diff)
				}
			}
			if here, there := home.Measures.Load(), pool.Measures.Load(); here+there != alone.Measures.Load() || here != int64(len(got.Targets)) || len(pool.out) > 0 {
				t.Errorf("%d runs here and %d there, against %d; %d leases are still out", here, there, alone.Measures.Load(), len(pool.out))
			}
		}
	}
}
