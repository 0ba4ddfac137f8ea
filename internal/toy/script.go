package toy

import (
	"context"
	"strings"

	"github.com/attune/attune/core"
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
