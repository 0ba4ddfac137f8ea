package search

import (
	"cmp"
	"math"

	"github.com/attune/attune/core/search/internal/pipeline"
)

// A targetSearch is the search of one target with one seed. It holds the parts, each with one job.
type targetSearch struct {
	target *targetState
	// run is what the strategy calls. It sends points through pipeline, and their trials to log.
	run      *targetRun
	pipeline *pipeline.Pipeline
	log      *trialLog
	// selector chooses the winner, once the strategy has ended.
	selector  *selector
	hasWinner bool
}

func (s *session) newTargetSearch(t *targetState, seed uint64) *targetSearch {
	pl := s.newPipeline(t)
	log := newTrialLog(s, t, pl)
	run := &targetRun{
		runBase:   newRunBase(t.space, seed, []string{t.Name}, t.Group, t.baselineCost),
		pipeline:  pl,
		log:       log,
		budget:    cmp.Or(s.Budget, math.MaxInt),
		endOfTurn: math.MaxInt,
	}
	run.objectives = len(s.Objective.All())
	return &targetSearch{target: t, run: run, pipeline: pl, log: log, selector: newSelector(t, pl, log, run.Rand())}
}

// setEvaluators gives the search the group that it is to use from now on.
func (ts *targetSearch) setEvaluators(evaluators *pipeline.EvaluatorGroup) {
	ts.pipeline.Evaluators = evaluators
}

// freeMemory drops what is no longer needed once the winner is known.
func (ts *targetSearch) freeMemory() {
	ts.pipeline.Cache = nil
	ts.log.finalists = nil
	ts.log.archive = archive{}
}
