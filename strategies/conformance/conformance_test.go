package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/conformance"
	"github.com/attune/attune/strategies/random"
)

func Example() {
	faults := 0
	for name, err := range conformance.Check(context.Background(), random.Strategy{}) {
		if err != nil {
			fmt.Println(name, err)
			faults++
		}
	}
	fmt.Println(faults, "faults")
	// Output: 0 faults
}

// proposer is a strategy that proposes whatever it returns.
type proposer func(core.Run) core.Point

func (propose proposer) Search(ctx context.Context, run core.Run) error {
	for {
		if _, err := run.Evaluate(ctx, propose(run)); err != nil {
			return err
		}
	}
}

func TestFaultyStrategiesAreCaught(t *testing.T) {
	for want, strategy := range map[string]proposer{
		"only the seed decides the trials: with 4 workers": func(run core.Run) core.Point {
			return run.Space().Sample(rand.New(rand.NewPCG(rand.Uint64(), 0)))
		},
		"a small space is exhausted: it stopped as \"converged\" after 1": func(run core.Run) core.Point { return run.Space().Start },
		`the constraint "a * b <= 8" does not hold`: func(run core.Run) core.Point {
			p := run.Space().Sample(run.Rand())
			for _, param := range run.Space().Params {
				p.Params[param.Name] = param.At(run.Rand().IntN(param.Len()))
			}
			return p
		},
		"the strategy panicked": func(run core.Run) core.Point { return run.Space().Starts[0] },
	} {
		var faults strings.Builder
		for name, err := range conformance.Check(t.Context(), strategy) {
			fmt.Fprintf(&faults, "%s: %v\n", name, err)
		}
		if !strings.Contains(faults.String(), want) {
			t.Errorf("want %s in:\n%s", want, &faults)
		}
	}
}
