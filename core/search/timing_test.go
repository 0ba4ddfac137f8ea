package search_test

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/exhaustive"
)

// stopwatch makes its times up, so that no test waits for a real one.
type stopwatch struct {
	// truth gives the time of x, and that of the baseline for 0.
	truth func(x int64) float64
	noise float64

	building, measuring atomic.Int64
	overlapped          atomic.Bool
	mu                  sync.Mutex
	rng                 *rand.Rand
	runs                map[int64]int
}

func (*stopwatch) Describe(context.Context) (*core.Description, error) {
	return &core.Description{Metrics: []string{"seconds"}, Timed: []string{"seconds"}, Runs: true, Targets: []core.Target{{Name: "t", Space: oneRange(20), RunsBaseline: true}}}, nil
}

func (s *stopwatch) Build(context.Context, core.Request) (*core.Build, error) {
	s.building.Add(1)
	defer s.building.Add(-1)
	runtime.Gosched()
	return &core.Build{}, nil
}

func (s *stopwatch) Measure(_ context.Context, request core.Request) (core.Metrics, error) {
	s.measuring.Add(1)
	defer s.measuring.Add(-1)
	if runtime.Gosched(); s.measuring.Load() > 1 || s.building.Load() > 0 {
		s.overlapped.Store(true)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	x := request.Point.Params["x"].Int
	s.runs[x]++
	return core.Metrics{"seconds": s.truth(x) * (1 + s.noise*s.rng.ExpFloat64())}, nil
}

func (s *stopwatch) config(seed uint64, workers int) core.Config {
	s.rng, s.runs = rand.New(rand.NewPCG(seed, 0)), map[int64]int{}
	description, _ := s.Describe(context.Background())
	config := core.Config{Description: description, Objective: core.Objective{Expression: "seconds"}, Strategy: exhaustive.Strategy{}}
	for range workers {
		config.Workers = append(config.Workers, s)
	}
	return config
}

func TestRaceReportsARealGainWithItsInterval(t *testing.T) {
	s := &stopwatch{noise: 0.03, truth: func(x int64) float64 { return map[bool]float64{true: 1.5, false: 1 + float64((x-3)*(x-3))/10}[x == 0] }}
	result, _ := toy.Tune(t, s.config(1, 4))
	target := result.Targets[0]
	// The median of the noise is 0.03 ln 2.
	if gain := 0.5 * 1.0208; target.Best.Point.Params["x"].Int != 3 || target.Race.Interval[0] > gain || target.Race.Interval[1] < gain || target.Race.Interval[0] < 0.4 {
		t.Errorf("got %+v and %+v", target.Best, target.Race)
	}
	if s.overlapped.Load() {
		t.Error("a timing overlapped with other work")
	}
}

func TestClearLosersAreGivenUp(t *testing.T) {
	s := &stopwatch{truth: func(x int64) float64 { return map[int64]float64{1: -2, 18: -1.5, 19: 1}[x] + 3 }}
	config := s.config(1, 1)
	config.Strategy = toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		for p := range run.Untried() {
			if _, err := run.Evaluate(ctx, p); err != nil {
				return err
			}
		}
		return nil
	})
	runs := map[int64]int{}
	config.Observe = func(event core.Event) {
		if event.Trial != nil {
			runs[event.Trial.Point.Params["x"].Int] = s.runs[event.Trial.Point.Params["x"].Int]
		}
	}
	if _, err := core.Tune(t.Context(), config); err != nil || runs[1] != 1+3 || runs[18] != 1+2 || runs[19] != 1+1 {
		t.Errorf("the leader, a loser and a hopeless point ran %d, %d and %d times (%v)", runs[1], runs[18], runs[19], err)
	}
}

func TestLuckIsSeldomReportedAsAGain(t *testing.T) {
	gains := 0
	for seed := range uint64(200) {
		s := &stopwatch{noise: 0.1, truth: func(int64) float64 { return 1 }}
		if result, _ := toy.Tune(t, s.config(seed, 1)); result.Targets[0].Best.Point != nil {
			gains++
		}
	}
	if gains > 10 {
		t.Errorf("%d of 200 runs on equal points reported a gain", gains)
	}
}

func TestTimedRunReplaysFromTheStore(t *testing.T) {
	s, path := &stopwatch{noise: 0.1, truth: func(x int64) float64 { return float64(1 + x%7) }}, filepath.Join(t.TempDir(), "s.db")
	costs := func(seed uint64) (sum float64, measured int) {
		config := s.config(seed, 2)
		config.Objective.Expression = "seconds / baseline.seconds"
		result, trials := toy.TuneWithStore(t, path, config)
		for _, trial := range trials["t"] {
			sum += trial.Cost
		}
		return sum, result.Counts.Measured
	}
	first, _ := costs(1)
	if again, measured := costs(2); again != first || measured > 0 {
		t.Errorf("the costs add up to %v, then to %v with %d measured", first, again, measured)
	}
}

func TestBaselineIsOneAgainstItself(t *testing.T) {
	s := &stopwatch{noise: 0.3, truth: func(int64) float64 { return 5 }}
	config := s.config(1, 1)
	config.Objective = core.Objective{Expression: "seconds / baseline.seconds", Maximize: true}
	if result, _ := toy.Tune(t, config); math.Abs(result.Targets[0].Baseline.Objective-1) > 1e-9 {
		t.Errorf("got %+v", result.Targets[0].Baseline)
	}
}
