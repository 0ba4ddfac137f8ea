package search

import (
	"context"
	"sync"
	"time"

	"github.com/attune/attune/core/timing"
)

const (
	// The winners get this part of a run's time to drop the phases that they do not need.
	reduceTimeDivisor = 25
	// The races of a timed search get at most this part of it.
	raceTimeDivisor = 4
)

// A timeLimit ends the search of a run with a Time. If that is for the whole command, the search ends
// the sooner, the more winners it has found that must still be confirmed.
type timeLimit struct {
	config Config
	end    time.Time

	mu sync.Mutex
	// longest has, for each target with a winner, the time of its longest trial. A winner's fresh build takes as long.
	longest map[*targetState]time.Duration
	// confirming is the time that all winners need on one evaluator, and slowest that of one.
	confirming, slowest time.Duration
	// alone is the time of the work that only one evaluator does.
	alone time.Duration
	// timer calls stopSearch.
	timer      *time.Timer
	stopSearch func()
}

// newTimeLimit returns nil for a run without a Time.
func newTimeLimit(config Config) *timeLimit {
	if config.Time == 0 {
		return nil
	}
	return &timeLimit{config: config, end: config.Started.Add(config.Time), longest: map[*targetState]time.Duration{}}
}

func (l *timeLimit) coversCommand() bool { return l != nil && !l.config.Started.IsZero() }

// forSearch returns a context that ends when the search is to.
func (l *timeLimit) forSearch(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	if l == nil {
		return ctx, func() { cancel(nil) }
	}
	left := l.config.Time
	if l.coversCommand() {
		left = time.Until(l.end)
	}
	l.stopSearch = func() { cancel(stopError{StopTime}) }
	l.timer = time.AfterFunc(left, l.stopSearch)
	l.endSearchIn(left)
	return ctx, func() { cancel(nil) }
}

func (l *timeLimit) endSearchIn(left time.Duration) {
	l.timer.Reset(left)
	if left <= 0 {
		l.stopSearch()
	}
}

// forReduction returns a context that ends when the winners are to be confirmed as they are.
func (l *timeLimit) forReduction(parent context.Context) (context.Context, func()) {
	switch {
	case l == nil:
		return context.WithCancel(parent)
	case l.coversCommand():
		l.mu.Lock()
		defer l.mu.Unlock()
		return context.WithDeadline(parent, l.end.Add(-l.finishTime()))
	}
	return context.WithTimeout(parent, max(l.config.Time/reduceTimeDivisor, 15*time.Second))
}

// raceTime returns the time after which a race need not go on.
func (l *timeLimit) raceTime() time.Duration {
	if !l.coversCommand() {
		return timing.RaceTime
	}
	races := 2 * len(l.config.Description.Targets)
	return min(timing.RaceTime, l.config.Time/time.Duration(raceTimeDivisor*races))
}

// noteTrial takes the time of a trial that has succeeded, on a target that has a winner.
func (l *timeLimit) noteTrial(t *targetState, took time.Duration) {
	if !l.coversCommand() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	longest, hasWinner := l.longest[t]
	if hasWinner && took <= longest {
		return
	}
	if !hasWinner {
		l.addWinner(t)
	}
	l.longest[t] = took
	l.confirming += took - longest
	l.slowest = max(l.slowest, took+t.ExportTime+t.ExamineTime)
	searchEnd := l.end.Add(-l.finishTime())
	if isReducible(t.space) {
		searchEnd = searchEnd.Add(-l.config.Time / reduceTimeDivisor)
	}
	l.endSearchIn(time.Until(searchEnd))
}

// addWinner counts the work that a target's first one brings, beside its fresh build.
func (l *timeLimit) addWinner(t *targetState) {
	builds := time.Duration(0)
	if l.config.Delivers {
		builds = 1
	}
	l.confirming += t.ExportTime + t.ExamineTime
	l.alone += builds * t.ExportTime
	if len(l.longest) == 0 {
		l.alone += (1 + builds) * l.config.Description.CheckTime
	}
	if t.isTimed() {
		l.alone += 2*l.raceTime() + (maxRacers-1)*(t.ExportTime+t.ExamineTime)
	}
}

// finishTime estimates that from the winners' reduction to the end of the command.
func (l *timeLimit) finishTime() time.Duration {
	return max(l.slowest, l.confirming/time.Duration(len(l.config.Workers))) + l.alone
}
