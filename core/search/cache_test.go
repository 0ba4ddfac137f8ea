package search_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/internal/toy"
)

func TestCacheChangesNoResult(t *testing.T) {
	config := new(toy.Compiler).Config(wander, 400, 1)
	config.NoCache = true
	want, wantTrials := toy.Tune(t, config)
	if want.Counts.Measured != want.Counts.Proposed || want.Counts.Failed == 0 {
		t.Fatalf("without the cache all must be measured, and some should fail: %+v", want.Counts)
	}
	for _, trial := range wantTrials["one"] {
		if diff := cmp.Diff(toy.Oracle(trial.Point), trial.Metrics); diff != "" {
			t.Fatalf("%v: %s", trial.Point, diff)
		}
	}

	path := filepath.Join(t.TempDir(), "store.db")
	for _, c := range []struct {
		name            string
		workers, budget int
		verify          bool
	}{{"cold and cut short", 4, 150, false}, {"partly warm", 1, 400, false}, {"warm", 4, 400, false}, {"verified", 3, 400, true}} {
		compiler := new(toy.Compiler)
		config := compiler.Config(wander, c.budget, c.workers)
		config.VerifyCache = c.verify
		got, trials := toy.TuneWithStore(t, path, config)
		for name := range wantTrials {
			if diff := cmp.Diff(wantTrials[name][:c.budget], trials[name], toy.Same); diff != "" {
				t.Fatalf("%s: the trials differ: %s", c.name, diff)
			}
		}
		if diff := cmp.Diff(want.Targets, got.Targets, toy.Same, cmpopts.IgnoreTypes(cache.Counts{})); c.budget == 400 && diff != "" {
			t.Errorf("%s: the results differ: %s", c.name, diff)
		}
		// Each target's winner is still built from scratch.
		if c.name == "warm" && (compiler.Builds.Load() != 2 || got.Counts.Attempted != got.Counts.Proposed) {
			t.Errorf("a replay made %d builds and counted %+v", compiler.Builds.Load(), got.Counts)
		}
	}
}

func TestEachTierSavesItsWork(t *testing.T) {
	for _, c := range []struct {
		name             string
		sequences        []string
		want             cache.Counts
		builds, measures int64
	}{
		{"the same point", []string{"halve", "halve"}, cache.Counts{Attempted: 1, Measured: 1}, 1, 1},
		{"independent phases swapped", []string{"rename halve", "halve rename"}, cache.Counts{Attempted: 1, Measured: 1}, 1, 1},
		{"a phase known to be dormant", []string{"sweep halve", "sweep sweep halve"}, cache.Counts{Active: 1, Measured: 1}, 1, 1},
		{"a phase found to be dormant", []string{"halve", "sweep halve"}, cache.Counts{Active: 1, Measured: 1}, 2, 1},
		{"the same code", []string{"halve", "halve mark"}, cache.Counts{Identical: 1, Measured: 1}, 2, 1},
		{"other registers", []string{"halve", "halve rename"}, cache.Counts{Equivalent: 1, Measured: 1}, 2, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			compiler := new(toy.Compiler)
			config := toy.Script(compiler, c.sequences...)
			var builds, measures int64
			config.Observe = func(e core.Event) {
				if e.Stop != "" {
					builds, measures = compiler.Builds.Load(), compiler.Measures.Load()
				}
			}
			result, err := core.Tune(t.Context(), config)
			if c.want.Proposed = 2; err != nil || result.Counts != c.want || builds != c.builds || measures != c.measures {
				t.Errorf("got %+v, %d builds, %d measurements and %v; want %+v, %d and %d", result.Counts, builds, measures, err, c.want, c.builds, c.measures)
			}
		})
	}
}

func TestEqualWorkInFlightIsDoneOnce(t *testing.T) {
	compiler := new(toy.Compiler)
	config := compiler.Config(toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		_, err := run.Evaluate(ctx, toy.Point("halve"), toy.Point("halve"), toy.Point("mark halve"), toy.Point("sweep halve"))
		if compiler.Measures.Load() != 1 {
			t.Errorf("one code was measured %d times", compiler.Measures.Load())
		}
		return err
	}), 0, 4)
	config.Description.Targets = config.Description.Targets[:1]
	toy.Tune(t, config)
}

// "mark" leaves the code as it is, but "sweep" can tell.
func TestEqualCodeIsNotMergedAsAPrefix(t *testing.T) {
	_, trials := toy.Tune(t, toy.Script(new(toy.Compiler), "", "mark", "sweep", "mark sweep"))
	var sizes []float64
	for _, trial := range trials["one"] {
		sizes = append(sizes, trial.Cost)
	}
	if want := []float64{2434, 2434, 2434, 2434 - 3*7}; !slices.Equal(sizes, want) {
		t.Errorf("got sizes %v, want %v", sizes, want)
	}
}

func TestAnotherFingerprintHasNoHits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "halve"))
	config := toy.Script(new(toy.Compiler), "halve")
	config.Description.Targets[0].Fingerprint = core.HashOf("another flag")
	if result, _ := toy.TuneWithStore(t, path, config); result.Counts.Measured != 1 {
		t.Errorf("got %+v", result.Counts)
	}
}

func TestVerifyCacheFindsAFalseHash(t *testing.T) {
	lying := &toy.Tampered{After: func(_ core.Request, build *core.Build) error {
		build.Code = core.HashOf("always the same")
		return nil
	}}
	config := lying.Script("halve", "mark sweep")
	config.VerifyCache = true
	if _, err := core.Tune(t.Context(), config); err == nil || !strings.Contains(err.Error(), "differ in their metrics") {
		t.Errorf("got %v", err)
	}
}

func TestUnstablePhaseIsNamed(t *testing.T) {
	unstable := &toy.Tampered{}
	unstable.After = func(request core.Request, build *core.Build) error {
		if len(request.Point.Sequence) > 0 && request.Point.Sequence[0] == "trim" {
			build.Trace[1][0] += byte(unstable.Builds.Load())
		}
		return nil
	}
	_, trials := toy.Tune(t, unstable.Script("trim", "trim halve"))
	if f := trials["one"][1].Failure; f == nil || f.Cause != core.CauseUnstable || !strings.Contains(f.Message, `"trim"`) {
		t.Errorf("got %v", f)
	}
}

func TestInterruptedBuildIsNotStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	interrupt := make(chan struct{})
	config := toy.Script(new(toy.Compiler), "halve")
	config.Workers, config.Interrupt = []core.Evaluator{&killed{interrupt: interrupt}}, interrupt
	if result, _ := toy.TuneWithStore(t, path, config); result.Targets[0].Stop != core.StopInterrupted || result.Targets[0].Trials != 0 {
		t.Fatalf("got %+v", result.Targets[0])
	}
	if _, trials := toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "halve")); trials["one"][0].Failure != nil {
		t.Errorf("the interruption was held against the point: %v", trials["one"][0].Failure)
	}
}

// killed is a compiler that dies of the Ctrl-C which also stops the run.
type killed struct {
	toy.Compiler
	interrupt chan struct{}
}

func (k *killed) Build(ctx context.Context, _ core.Request) (*core.Build, error) {
	close(k.interrupt)
	<-ctx.Done()
	return nil, &core.Failure{Cause: core.CauseCrash, Message: "signal: interrupt"}
}

func TestEvaluatorFaultsEndTheRun(t *testing.T) {
	full := errors.New("the disk is full")
	for want, fault := range map[string]func(core.Request, *core.Build) error{
		full.Error():     func(core.Request, *core.Build) error { return full },
		"one state more": func(_ core.Request, b *core.Build) error { b.Trace = b.Trace[:1]; return nil },
	} {
		if _, err := core.Tune(t.Context(), (&toy.Tampered{After: fault}).Script("halve")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
