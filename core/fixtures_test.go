package core_test

import (
	"context"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
)

type strategyFunc func(ctx context.Context, run core.Run) error

func (f strategyFunc) Search(ctx context.Context, run core.Run) error { return f(ctx, run) }

// wander proposes short points, some with parts, so that many have work in common.
var wander = strategyFunc(func(ctx context.Context, run core.Run) error {
	for {
		batch := make([]core.Point, 20)
		for i := range batch {
			batch[i] = run.Space().SampleLength(run.Rand(), run.Rand().IntN(5))
			if own := run.Space().SampleLength(run.Rand(), 2).Sequence; i%2 == 0 && !strings.Contains(strings.Join(own, " "), "inline") {
				batch[i].Parts = map[string][]string{"g": own}
			}
		}
		if _, err := run.Evaluate(ctx, batch...); err != nil {
			return err
		}
	}
})

func point(sequence string) core.Point {
	return core.Point{Sequence: strings.Fields(sequence), Params: map[string]core.Value{"pad": {}}}
}

// script proposes sequences one after another, on the first target alone.
func script(c *toy.Compiler, sequences ...string) core.Config {
	config := c.Config(strategyFunc(func(ctx context.Context, run core.Run) error {
		for _, sequence := range sequences {
			if _, err := run.Evaluate(ctx, point(sequence)); err != nil {
				return err
			}
		}
		return nil
	}), 0, 1)
	config.Description.Targets = config.Description.Targets[:1]
	return config
}

// tampered is the toy compiler with something done to each build.
type tampered struct {
	toy.Compiler
	after func(core.Request, *core.Build) error
}

func (e *tampered) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	build, _ := e.Compiler.Build(ctx, request)
	return build, e.after(request, build)
}

func (e *tampered) script(sequences ...string) core.Config {
	config := script(&e.Compiler, sequences...)
	config.Workers = []core.Evaluator{e}
	return config
}

// withStore runs a search with the store at path open.
func withStore(t *testing.T, path string, config core.Config) (*core.Result, map[string][]core.Trial) {
	t.Helper()
	var err error
	if config.Store, err = core.OpenStore(path); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := config.Store.Close(); err != nil {
			t.Error(err)
		}
	}()
	return toy.Tune(t, config)
}
