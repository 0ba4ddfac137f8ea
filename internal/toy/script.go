package toy

import (
	"context"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
)

// A StrategyFunc is a whole strategy.
type StrategyFunc func(ctx context.Context, run core.Run) error

// Search implements [core.Strategy].
func (f StrategyFunc) Search(ctx context.Context, run core.Run) error { return f(ctx, run) }

// Point returns one of the compiler's, from the names of its phases.
func Point(sequence string) core.Point {
	return core.Point{Sequence: strings.Fields(sequence), Params: map[string]core.Value{"pad": {}}}
}

// Script proposes sequences one after another, on the first target alone.
func Script(c *Compiler, sequences ...string) core.Config {
	config := c.Config(StrategyFunc(func(ctx context.Context, run core.Run) error {
		for _, sequence := range sequences {
			if _, err := run.Evaluate(ctx, Point(sequence)); err != nil {
				return err
			}
		}
		return nil
	}), 0, 1)
	config.Description.Targets = config.Description.Targets[:1]
	return config
}

// Tampered is the toy compiler with something done to each build.
type Tampered struct {
	Compiler
	After func(core.Request, *core.Build) error
}

// Build implements [core.Evaluator].
func (e *Tampered) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	build, _ := e.Compiler.Build(ctx, request)
	return build, e.After(request, build)
}

// Script is that of its compiler, with this evaluator.
func (e *Tampered) Script(sequences ...string) core.Config {
	config := Script(&e.Compiler, sequences...)
	config.Workers = []core.Evaluator{e}
	return config
}

// TuneWithStore runs a search with the store at path open.
func TuneWithStore(t *testing.T, path string, config core.Config) (*core.Result, map[string][]core.Trial) {
	t.Helper()
	kept, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := kept.Close(); err != nil {
			t.Error(err)
		}
	}()
	config.Store = kept
	return Tune(t, config)
}
