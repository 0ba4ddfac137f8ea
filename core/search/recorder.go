package search

import (
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
)

// A Store keeps trials and winners from one run to the next. Package store has the one that
// attune uses. It is an interface so that a strategy, which needs this package, links no database.
type Store interface {
	// NewRecorder begins a run, or a comparison.
	NewRecorder(config Config) (Recorder, error)
}

// A Recorder is a store's side of one run. It is safe for concurrent use.
type Recorder interface {
	// OpenCache returns a cache that begins with the stored trials of a scope, and adds to them.
	OpenCache(scope Scope) (*cache.Cache, error)
	// BeginJournal lists the run in the store, once its baselines are known.
	BeginJournal(header JournalHeader) error
	// BeginTrial is called before an evaluator may be asked about a point.
	BeginTrial()
	// AddTrial adds to the journal a point that was new to the run.
	AddTrial(target string, trial eval.Trial, tier cache.Tier, times TrialTimes) error
	// OpenRuns returns the stored runs of a strategy in a comparison, and the way to add one.
	OpenRuns(key RunKey) (stored []ComparedRun, save func(ComparedRun) error, err error)
	// MayBeStale reports whether stored trials of a target could have gone stale unnoticed.
	MayBeStale(target *eval.Target) bool
	// DropStale gives those trials up for good, and begins the run again without them.
	DropStale() error
	// Finish stores the end of the run, and sets each [TargetResult.Displaced]. A comparison has no result.
	Finish(result *Result, interrupted bool) error
	// Close ends a run that may not have finished.
	Close()
}

// TrialTimes says what a trial took, when its work was first done. Strategy is the time in which it was thought of.
type TrialTimes struct{ Build, Run, Strategy time.Duration }

// A Scope is a set of trials that can share a cache.
type Scope struct {
	Target *eval.Target
	// Timed says that the objective is, and Baseline that the only trial is the baseline's.
	Timed, Baseline bool
}

// A JournalHeader is what a run knows before its first trial.
type JournalHeader struct {
	// Scopes are all that the run may use.
	Scopes []Scope
	// Baselines holds the baseline's objective, for each target that has one.
	Baselines map[string]float64
	// Compared marks a comparison, whose trials are in its curves and not in the journal.
	Compared bool
}

// newRecorder returns that of the configuration's store, or one that keeps nothing.
func newRecorder(config Config) (Recorder, error) {
	if config.Store != nil {
		return config.Store.NewRecorder(config)
	}
	off, err := cache.ParseTiers(config.Without)
	return nopRecorder{off}, err
}

// A nopRecorder is that of a run without a store. Its caches live in memory alone.
type nopRecorder struct{ off cache.TierSet }

func (r nopRecorder) OpenCache(Scope) (*cache.Cache, error) { return cache.New(r.off, nil), nil }

func (nopRecorder) OpenRuns(RunKey) ([]ComparedRun, func(ComparedRun) error, error) {
	return nil, func(ComparedRun) error { return nil }, nil
}

func (nopRecorder) BeginJournal(JournalHeader) error                          { return nil }
func (nopRecorder) BeginTrial()                                               {}
func (nopRecorder) AddTrial(string, eval.Trial, cache.Tier, TrialTimes) error { return nil }
func (nopRecorder) MayBeStale(*eval.Target) bool                              { return false }
func (nopRecorder) DropStale() error                                          { return nil }
func (nopRecorder) Finish(*Result, bool) error                                { return nil }
func (nopRecorder) Close()                                                    {}
