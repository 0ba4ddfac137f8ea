package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/timing"
)

// maxPooledSearches is how many searches go on at once when a pool takes the trials.
const maxPooledSearches = 256

// A session is what the searches of a run, or of a comparison, share.
type session struct {
	Config
	recorder Recorder
	targets  []*targetState
	progress *progress
	offers   *offerList
	// limit is nil without a Time.
	limit *timeLimit
}

// newSession makes every target ready, which may measure its baseline.
func newSession(ctx context.Context, config Config, recorder Recorder) (*session, error) {
	s := &session{Config: config, recorder: recorder, progress: &progress{observe: config.Observe}, offers: &offerList{}}
	if s.Description.Serial {
		s.Workers = s.Workers[:1]
	}
	s.limit = newTimeLimit(s.Config)
	for i := range s.Description.Targets {
		described := &s.Description.Targets[i]
		target, err := s.prepareTarget(ctx, described)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", described.Name, err)
		}
		s.targets = append(s.targets, target)
	}
	return s, nil
}

func (s *session) isTimed() bool { return slices.ContainsFunc(s.targets, (*targetState).isTimed) }

func (s *session) notify(sentence string) {
	if s.Notify != nil {
		s.Notify(sentence)
	}
}

func (s *session) beginJournal(compared bool) error {
	header := JournalHeader{Baselines: map[string]float64{}, Compared: compared}
	for _, t := range s.targets {
		header.Scopes = append(header.Scopes, t.scope(), t.baselineScope())
		if t.baseline != nil {
			header.Baselines[t.Name] = t.baseline.Objective
		}
	}
	return s.recorder.BeginJournal(header)
}

// openCache returns nil if the cache is off.
func (s *session) openCache(scope Scope) (*cache.Cache, error) {
	if s.NoCache {
		return nil, nil
	}
	return s.recorder.OpenCache(scope)
}

// newPipeline returns one that has no cache and no evaluators yet.
func (s *session) newPipeline(t *targetState) *pipeline.Pipeline {
	pl := &pipeline.Pipeline{
		Target:      t.Name,
		Description: s.Description,
		Scorer:      t.scorer,
		Verify:      s.VerifyCache,
		Pool:        s.Pool,
		BeginTrial:  s.recorder.BeginTrial,
	}
	if t.isTimed() {
		pl.Timer = timing.NewTimer(t.scorer.FirstUsing(t.timedMetric))
	}
	return pl
}

// forEach does tasks 0 to n-1, up to limit at once, and starts them in order. The first error
// cancels the others.
func (s *session) forEach(c contexts, n, limit int, task pipeline.Task) error {
	aborting := func(i int, evaluators *pipeline.EvaluatorGroup) error {
		err := task(i, evaluators)
		if err != nil {
			c.abort(err)
		}
		return err
	}
	if s.Pool != nil {
		// The evaluators here make no trials, and so have no states to keep to.
		return pipeline.RunInOneGroup(s.Workers, n, min(limit, maxPooledSearches), aborting)
	}
	return pipeline.RunInOwnGroups(s.Workers, n, limit, aborting)
}
