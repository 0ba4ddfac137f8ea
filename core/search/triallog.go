package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
)

// maxFinalists is how many of the best trials may be tried as the winner.
const maxFinalists = 8

// A trialLog takes the trials of one search. It keeps the target's result and its best trials
// up to date, and passes each trial on to the store and the observer.
type trialLog struct {
	target   *targetState
	timer    *timing.Timer
	recorder Recorder
	progress *progress
	limit    *timeLimit
	failures *failureLog
	front    *front
	metrics  *metricLog

	result TargetResult
	// finalists are the best trials with distinct code, the best first.
	finalists []pipeline.Trial
	// archive stands for them if there are several objectives, and race if there are instances.
	archive archive
	race    *instanceRace
	// spent is [Event.Spent], and thinking the strategy's part of it since the last trial.
	spent, thinking time.Duration
	// history is nil outside a comparison.
	history *history
	// replayed holds the points whose trials may be an earlier run's, and stale.
	replayed map[space.Hash]bool
}

func newTrialLog(s *session, t *targetState, pl *pipeline.Pipeline) *trialLog {
	l := &trialLog{target: t, timer: pl.Timer, recorder: s.recorder, progress: s.progress, limit: s.limit}
	l.result = TargetResult{
		Name:     t.Name,
		Group:    t.Group,
		HeldOut:  t.HeldOut,
		StandIns: t.StandIns,
		Start:    t.space.Start,
		Baseline: t.baseline,
		Best:     t.fallback,
	}
	l.failures = &failureLog{
		groups: &l.result.Failures, pipeline: pl, reproducers: s.Reproducers, rejected: map[eval.Cause]int{},
	}
	l.front = &front{tradeoffs: &l.result.Front}
	l.metrics = &metricLog{scorer: t.scorer, reported: map[string]bool{}}
	if t.instances != nil {
		l.result.Start = t.pointSpace.Start
	} else if t.isTimed() && !t.scorer.HasSeveral() {
		l.front.metrics = s.FrontMetrics
	}
	if t.baseline != nil {
		l.front.add(t.baseline.Metrics, nil)
	}
	l.replayed = map[space.Hash]bool{}
	return l
}

// addThinking takes time that the strategy has spent.
func (l *trialLog) addThinking(took time.Duration) {
	l.thinking += took
	l.spent += took
}

// isOutOfTime reports whether a run in a comparison has spent its time.
func (l *trialLog) isOutOfTime() bool { return l.history.isOutOfTime(l.spent) }

// addNew takes a job whose point is new to the search.
func (l *trialLog) addNew(ctx context.Context, job *pipeline.Job) error {
	trial := &job.Trial.Trial
	l.result.Trials++
	times := l.target.replay.timesOf(job)
	times.Strategy = l.thinking
	l.thinking = 0
	l.spent += times.Build + times.Run
	if l.history != nil {
		l.history.add(job, times, l.spent)
	}
	l.front.add(trial.Metrics, &job.Point)

	var failureErr error
	if trial.Failure != nil {
		failureErr = l.failures.add(ctx, trial.Point, trial.Failure)
	} else {
		l.addFinalist(job.Trial)
		if l.bestCost() < l.target.costToBeat() {
			l.limit.noteTrial(l.target, job.Took)
		}
		if job.Tier != cache.Measured && l.recorder.MayBeStale(l.target.Target) {
			l.replayed[trial.Point.Hash()] = true
		}
	}
	storeErr := l.recorder.AddTrial(l.target.Name, *trial, job.Tier, times)
	l.result.Counts.Count(job.Tier, trial.Failure != nil)
	l.progress.report(l.event(trial), job)
	return cmp.Or(failureErr, storeErr, l.metrics.add(trial))
}

// addRepeat takes a job whose point the search has tried before.
func (l *trialLog) addRepeat(job *pipeline.Job) {
	l.result.Counts.Count(job.Tier, job.Trial.Failure != nil)
	l.progress.report(l.event(nil), job)
}

// reportState sends an event that is about no proposal.
func (l *trialLog) reportState() { l.progress.report(l.event(nil), nil) }

func (l *trialLog) event(trial *eval.Trial) Event {
	event := Event{Target: l.target.Name, Trial: trial, Trials: l.result.Trials, Spent: l.spent, Stop: l.result.Stop}
	event.Baseline = math.NaN()
	if l.target.baseline != nil {
		event.Baseline = l.target.baseline.Objective
	}
	event.Best = event.Baseline
	if l.bestCost() < l.target.costToBeat() {
		event.Best = l.target.scorer.Value(l.bestCost())
	}
	return event
}

// addFinalist keeps a trial if it is among the best. The earlier of two equals stays ahead.
func (l *trialLog) addFinalist(t pipeline.Trial) {
	if t.Costs != nil {
		l.archive.add(t)
	}
	hasItsCode := func(finalist pipeline.Trial) bool { return finalist.Code == t.Code }
	if !t.Code.IsZero() && slices.ContainsFunc(l.finalists, hasItsCode) {
		return
	}
	place := len(l.finalists)
	for place > 0 && t.Cost < l.finalists[place-1].Cost {
		place--
	}
	l.finalists = slices.Insert(l.finalists, place, t)
	l.finalists = l.finalists[:min(len(l.finalists), maxFinalists)]
	// A run that is slow may still be on a front, or be of a hard instance.
	if l.timer != nil && t.Costs == nil && l.race == nil {
		l.timer.NoteCost(t.Cost)
	}
}

// bestCost is +Inf until a trial succeeds.
func (l *trialLog) bestCost() float64 {
	if l.race != nil && l.race.leader() != nil {
		return l.race.leader().mean()
	}
	if len(l.finalists) == 0 || l.race != nil {
		return math.Inf(1)
	}
	return l.finalists[0].Cost
}

func (l *trialLog) isAtGoal() bool { return l.bestCost() <= l.target.goalCost }
