package search

import (
	"context"

	"github.com/attune/attune/core/search/internal/pipeline"
)

// A pausableSearch is a search that the scheduler can pause. Its strategy has
// a goroutine of its own, which runs only during its turns.
type pausableSearch struct {
	session *tuneSession
	search  *targetSearch
	// history has an entry for each turn so far.
	history []checkpoint
	ended   bool

	// The strategy's goroutine sends on paused at the end of a turn, and then waits for resume.
	// When the strategy returns, it sets err and closes paused.
	paused, resume chan struct{}
	err            error
}

// A checkpoint is where a search stood at the end of a turn.
type checkpoint struct {
	trials   int
	bestCost float64
}

func (t *pausableSearch) trials() int { return t.search.log.result.Trials }

// takeTurn lets the search go on, with the given evaluators, until it pauses or ends.
func (t *pausableSearch) takeTurn(ctx context.Context, evaluators *pipeline.EvaluatorGroup) error {
	if t.ended {
		return nil
	}
	t.search.setEvaluators(evaluators)
	if t.resume == nil {
		t.start(ctx)
	} else {
		t.resume <- struct{}{}
	}
	_, isPaused := <-t.paused
	t.ended = !isPaused
	t.history = append(t.history, checkpoint{t.trials(), t.search.log.bestCost()})
	return t.err
}

func (t *pausableSearch) start(ctx context.Context) {
	t.paused = make(chan struct{})
	t.resume = make(chan struct{})
	t.search.run.waitForTurn = func() {
		t.paused <- struct{}{}
		<-t.resume
	}
	go func() {
		defer close(t.paused)
		t.err = t.session.search(ctx, []*targetSearch{t.search})
	}()
}
