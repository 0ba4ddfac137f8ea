package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// verify builds a point afresh, and returns [cache.ErrDiffers] if that gives another outcome.
func (pl *Pipeline) verify(ctx context.Context, r *runner, request eval.Request, cached *cache.Outcome) error {
	request.Fresh = true
	fresh, err := pl.buildAndMeasure(ctx, r, request)
	if err != nil {
		return err
	}
	p := request.Point
	what := difference(pl.scoreUntimed(p, cached), pl.scoreUntimed(p, fresh))
	if what == "" {
		return nil
	}
	return fmt.Errorf("%w in %s, at the sequence %v with the parameters %v and the parts %v",
		cache.ErrDiffers, what, p.Sequence, p.Params, p.Parts)
}

// scoreUntimed leaves out the metrics that differ from run to run.
func (pl *Pipeline) scoreUntimed(p space.Point, outcome *cache.Outcome) Trial {
	t := pl.score(p, outcome)
	for _, name := range pl.Description.Timed {
		delete(t.Metrics, name)
	}
	return t
}

// difference names the first thing in which two trials of one point differ, or returns "".
func difference(a, b Trial) string {
	samePart := func(a, b eval.Part) bool {
		return a.Name == b.Name && a.Cost == b.Cost && slices.Equal(a.Trace, b.Trace)
	}
	switch {
	case (a.Failure == nil) != (b.Failure == nil), a.Failure != nil && a.Failure.Cause != b.Failure.Cause:
		none := &eval.Failure{Cause: "none", Message: "it works"}
		return fmt.Sprintf("their failures (%v, and %v)", cmp.Or(a.Failure, none), cmp.Or(b.Failure, none))
	case !slices.Equal(a.Trace, b.Trace):
		return "their states"
	case !slices.EqualFunc(a.Parts, b.Parts, samePart):
		return "their parts"
	case a.Code != b.Code && !a.Code.IsZero() && !b.Code.IsZero():
		return "their code"
	case a.Failure == nil && !maps.Equal(a.Metrics, b.Metrics):
		return fmt.Sprintf("their metrics (%v, and %v)", a.Metrics, b.Metrics)
	}
	return ""
}
