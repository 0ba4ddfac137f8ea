package search_test

import (
	"context"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
)

// wander proposes short points, some with parts, so that many have work in common.
var wander = toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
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

// oneRange is a space of one parameter, x, from 1 to high.
func oneRange(high int64) core.SpaceDef {
	return core.SpaceDef{Params: []core.Param{{Name: "x", Range: &core.Range{Min: 1, Max: high}}}}
}
