package store

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/store/internal/database"
)

// A Run is what a store knows of one call of [search.Tune], or of one [Comparison].
// The names of its fields are part of the store's format.
type Run struct {
	search.Label
	// ID is never used twice in one store.
	ID        int
	Started   time.Time
	Seed      uint64
	Objective eval.Objective
	Tools     string
	// Baselines holds the baseline's objective, for each target that has one.
	Baselines map[string]float64
	// Compared marks a comparison, which has neither trials nor a Result. [Store.ReadComparison] gives its own.
	Compared bool
	Trials   int
	// Result is nil, and Took is 0, if the run is under way or was abandoned.
	Result *search.Result
	Took   time.Duration
}

// A Trial is a point that was new to its run.
type Trial struct {
	Target string      `cbor:"1,keyasint"`
	Point  space.Point `cbor:"2,keyasint"`
	// Objective is in the user's direction. It is NaN if Failure is set.
	Objective float64       `cbor:"3,keyasint"`
	Metrics   eval.Metrics  `cbor:"4,keyasint,omitempty"`
	Failure   *eval.Failure `cbor:"5,keyasint,omitempty"`
	// Active names the phases that changed anything, once each.
	Active []string `cbor:"6,keyasint,omitempty"`
	// Answer names the [cache.Tier] that answered it.
	Answer string `cbor:"7,keyasint"`
	// Took is the evaluator's time, when the work was first done.
	Took time.Duration `cbor:"8,keyasint"`
	// BuildTook is a part of Took. StrategyTook is the time in which the point was thought of.
	BuildTook    time.Duration `cbor:"9,keyasint,omitempty"`
	StrategyTook time.Duration `cbor:"10,keyasint,omitempty"`
	// Objectives has the value of each, if there are several and Failure is nil.
	Objectives []float64 `cbor:"11,keyasint,omitempty"`
}

// A runEnd is how a run ended.
type runEnd struct {
	Result *search.Result
	Took   time.Duration
}

// A journal writes the trials of one run.
type journal struct {
	db  *database.DB
	run Run
}

// beginJournal lists a run, with the scopes of the trials that it uses.
func beginJournal(db *database.DB, run Run, scopes [][]byte) (*journal, error) {
	about, err := codec.Marshal(run)
	if err != nil {
		return nil, err
	}
	run.ID, err = db.BeginRun(about, scopes)
	if err != nil {
		return nil, err
	}
	return &journal{db, run}, nil
}

func (j *journal) add(target string, trial eval.Trial, tier cache.Tier, times search.TrialTimes) error {
	stored := Trial{
		Target:       target,
		Point:        trial.Point,
		Objective:    j.run.Objective.Value(trial.Cost),
		Objectives:   j.run.Objective.Values(trial.Costs),
		Metrics:      trial.Metrics,
		Active:       activePhases(trial),
		Answer:       string(tier),
		Took:         times.Build + times.Run,
		BuildTook:    times.Build,
		StrategyTook: times.Strategy,
	}
	if trial.Failure != nil {
		stored.Objective = math.NaN()
		stored.Failure = &eval.Failure{Cause: trial.Failure.Cause, Message: trial.Failure.Message}
	}
	entry, err := codec.Marshal(stored)
	if err != nil {
		return err
	}
	return j.db.AddEntry(j.run.ID, entry)
}

func activePhases(trial eval.Trial) []string {
	active := trial.Trace.ActiveOnly(trial.Point.Sequence)
	for _, part := range trial.Parts {
		active = append(active, part.Trace.ActiveOnly(trial.Point.Parts[part.Name])...)
	}
	slices.Sort(active)
	return slices.Compact(active)
}

func (j *journal) end(result *search.Result) error {
	data, err := codec.Marshal(runEnd{result, time.Since(j.run.Started)})
	if err != nil {
		return err
	}
	return j.db.EndRun(j.run.ID, data)
}

// Runs returns the store's runs, oldest first. A run that is resumed is a new one.
func (s *Store) Runs() ([]Run, error) {
	rows, err := s.db.Runs()
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i], err = decodeRun(row)
		if err != nil {
			return nil, fmt.Errorf("the stored run %d is damaged: %w", row.ID, err)
		}
	}
	return runs, nil
}

func decodeRun(row database.Run) (Run, error) {
	var run Run
	if err := codec.Unmarshal(row.About, &run); err != nil {
		return run, err
	}
	run.ID = row.ID
	if !run.Compared {
		run.Trials = row.Entries
	}
	if row.Result == nil {
		return run, nil
	}
	var end runEnd
	err := codec.Unmarshal(row.Result, &end)
	run.Result = end.Result
	run.Took = end.Took
	return run, err
}

// Trials calls visit with each trial of a run. Those of one target come in their order.
func (s *Store) Trials(run int, visit func(Trial) error) error {
	return s.db.Journal(run, func(entries []byte) error {
		for len(entries) > 0 {
			var trial Trial
			rest, err := codec.UnmarshalFirst(entries, &trial)
			if err != nil {
				return fmt.Errorf("a stored trial of run %d is damaged: %w", run, err)
			}
			if err := visit(trial); err != nil {
				return err
			}
			entries = rest
		}
		return nil
	})
}

// Remove deletes runs and their part of the cache unless another run uses it, and shrinks the file.
// The winners stay.
func (s *Store) Remove(runs ...int) error { return s.db.Remove(runs) }
