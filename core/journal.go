package core

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// A Label names a run for people.
type Label struct{ Problem, Strategy string }

// A StoredRun is what a store knows of one call of [Tune] or [Compare].
type StoredRun struct {
	Label
	// ID is never used twice in one store.
	ID        int
	Started   time.Time
	Seed      uint64
	Objective Objective
	Tools     string
	// Baselines holds the baseline's objective, for each target that has one.
	Baselines map[string]float64
	// Compared marks a comparison, which leaves neither trials nor a result here.
	Compared bool
	Trials   int
	// Result is nil, and Took is 0, if the run is under way or was abandoned.
	Result *Result
	Took   time.Duration
}

// A StoredTrial is a point that was new to its run.
type StoredTrial struct {
	Target string `cbor:"1,keyasint"`
	Point  Point  `cbor:"2,keyasint"`
	// Objective is in the user's direction. It is NaN if Failure is set.
	Objective float64  `cbor:"3,keyasint"`
	Metrics   Metrics  `cbor:"4,keyasint,omitempty"`
	Failure   *Failure `cbor:"5,keyasint,omitempty"`
	// Active names the phases that changed anything, once each.
	Active []string `cbor:"6,keyasint,omitempty"`
	// Answer is one of [Tiers], or "measured".
	Answer string `cbor:"7,keyasint"`
	// Took is the evaluator's time, when the work was first done.
	Took time.Duration `cbor:"8,keyasint"`
}

// A file's name or a program's output can be any bytes, and a point can be long.
var lenient, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32}.DecMode()

// A journal writes a run's trials to its store. A nil one writes nothing.
type journal struct {
	store *Store
	run   StoredRun
}

// A conclusion is how a run ended.
type conclusion struct {
	Result *Result
	Took   time.Duration
}

func (s *session) openJournal(compared bool) (*journal, error) {
	if s.Store == nil || compared && s.Label == (Label{}) {
		return nil, nil
	}
	j := &journal{s.Store, StoredRun{Label: s.Label, Started: time.Now(), Seed: s.Seed, Objective: s.Objective, Tools: s.Description.Tools, Baselines: map[string]float64{}, Compared: compared}}
	var scopes [][]byte
	for _, t := range s.sites {
		if scopes = append(scopes, s.scopeOf(t, false), s.scopeOf(t, true)); t.baseline != nil {
			j.run.Baselines[t.Name] = t.baseline.Objective
		}
	}
	about, err := cbor.Marshal(j.run)
	if err == nil {
		j.run.ID, err = s.Store.db.BeginRun(about, scopes)
	}
	return j, err
}

func (j *journal) note(target string, done *job) error {
	if j == nil {
		return nil
	}
	t := StoredTrial{Target: target, Point: done.Point, Objective: j.run.Objective.Value(done.Cost), Metrics: done.Metrics, Answer: done.tier.String(), Took: done.took}
	if done.Failure != nil {
		t.Objective, t.Failure = math.NaN(), &Failure{Cause: done.Failure.Cause, Message: done.Failure.Message}
	}
	t.Active = done.Trace.ActiveOnly(done.Point.Sequence)
	for _, part := range done.Parts {
		t.Active = append(t.Active, part.Trace.ActiveOnly(done.Point.Parts[part.Name])...)
	}
	slices.Sort(t.Active)
	t.Active = slices.Compact(t.Active)
	entry, err := cbor.Marshal(t)
	if err != nil {
		return err
	}
	return j.store.db.AddEntry(j.run.ID, entry)
}

func (j *journal) close(result *Result) error {
	if j == nil {
		return nil
	}
	data, err := cbor.Marshal(conclusion{result, time.Since(j.run.Started)})
	if err != nil {
		return err
	}
	return j.store.db.EndRun(j.run.ID, data)
}

// Runs returns the store's runs, oldest first. A run that is resumed is a new one.
func (s *Store) Runs() ([]StoredRun, error) {
	rows, err := s.db.Runs()
	if err != nil {
		return nil, err
	}
	runs := make([]StoredRun, len(rows))
	for i, row := range rows {
		var end conclusion
		if err = lenient.Unmarshal(row.About, &runs[i]); err == nil && row.Result != nil {
			err = lenient.Unmarshal(row.Result, &end)
		}
		if err != nil {
			return nil, fmt.Errorf("the stored run %d is damaged: %w", row.ID, err)
		}
		runs[i].ID, runs[i].Trials, runs[i].Result, runs[i].Took = row.ID, row.Entries, end.Result, end.Took
	}
	return runs, nil
}

// Trials calls visit with each trial of a run. Those of one target come in their order.
func (s *Store) Trials(run int, visit func(StoredTrial) error) error {
	return s.db.Journal(run, func(entries []byte) (err error) {
		for len(entries) > 0 && err == nil {
			var t StoredTrial
			if entries, err = lenient.UnmarshalFirst(entries, &t); err != nil {
				return fmt.Errorf("a stored trial of run %d is damaged: %w", run, err)
			}
			err = visit(t)
		}
		return err
	})
}

// Remove deletes runs and their part of the cache unless another run uses it, and shrinks the file.
// The winners stay.
func (s *Store) Remove(runs ...int) error { return s.db.Remove(runs) }
