package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/machine"
	"github.com/attune/attune/core/search"
)

// A recorder is the store's side of one run.
type recorder struct {
	store    *Store
	config   search.Config
	tiersOff cache.TierSet
	// generation is nil if every target's fingerprint covers all that it depends on.
	generation *generation
	// journal is nil in a comparison.
	journal *journal
	// comparison is set if the run is one problem of that.
	comparison *Comparison
	// spaceHash covers the spaces of the targets, once a comparison has needed it.
	spaceHash string
}

// NewRecorder implements [search.Store].
func (s *Store) NewRecorder(config search.Config) (search.Recorder, error) {
	return s.newRecorder(config, nil)
}

func (s *Store) newRecorder(config search.Config, comparison *Comparison) (search.Recorder, error) {
	off, err := cache.ParseTiers(config.Without)
	if err != nil {
		return nil, err
	}
	r := &recorder{store: s, config: config, tiersOff: off, comparison: comparison}
	if !slices.ContainsFunc(config.Description.Targets, func(t eval.Target) bool { return !t.Recipe.IsZero() }) {
		return r, nil
	}
	r.generation = newGeneration(s, config)
	whyNew, err := r.generation.joinOrBegin()
	if err != nil {
		return nil, err
	}
	if whyNew != "" && !config.NoCache {
		r.notify("Measuring again: " + whyNew + ".")
	}
	return r, nil
}

func (r *recorder) notify(sentence string) {
	if r.config.Notify != nil {
		r.config.Notify(sentence)
	}
}

// generationOf returns the ID of a target's generation, or "" if it has none.
func (r *recorder) generationOf(target *eval.Target) string {
	if target.Recipe.IsZero() {
		return ""
	}
	return r.generation.id
}

func (r *recorder) trialScope(scope search.Scope) []byte {
	var conditions []string
	if scope.Timed {
		// The objective decided how often each point ran.
		conditions = append(conditions, r.config.Objective.String(), machine.Kind())
	}
	if scope.Baseline {
		conditions = append(conditions, "baseline")
	}
	if r.tiersOff[cache.Inferred] {
		// Stored trials may have been inferred, and so never run.
		conditions = append(conditions, "not inferred")
	}
	if id := r.generationOf(scope.Target); id != "" {
		conditions = append(conditions, id)
	}
	return targetScope(scope.Target, conditions...)
}

func (r *recorder) OpenCache(scope search.Scope) (*cache.Cache, error) {
	key := r.trialScope(scope)
	c := cache.New(r.tiersOff, func(record []byte) error { return r.addRecord(key, record) })
	isLasting := func(failure *eval.Failure) bool { return wouldRepeat(failure, scope.Target) }
	err := r.store.db.Records(key, func(record []byte) error { return c.Load(record, isLasting) })
	return c, err
}

func (r *recorder) addRecord(scope, record []byte) error {
	// No trial may reach the disk before the inputs that it read.
	if r.generation != nil {
		if err := r.generation.save(); err != nil {
			return err
		}
	}
	return r.store.db.AddRecord(scope, record)
}

// wouldRepeat reports whether a stored failure would surely happen again. Most can come of a busy
// machine, a full disk or a server that was down.
func wouldRepeat(failure *eval.Failure, target *eval.Target) bool {
	switch failure.Cause {
	case eval.CauseLimit, eval.CauseGuard:
		return true
	case eval.CauseOutput, eval.CauseUnstable:
		return target.Recipe.IsZero()
	}
	return false
}

func (r *recorder) BeginJournal(header search.JournalHeader) error {
	if header.Compared && r.comparison == nil {
		return nil
	}
	var scopes [][]byte
	for _, scope := range header.Scopes {
		scopes = append(scopes, r.trialScope(scope))
	}
	run := Run{
		Label:     r.config.Label,
		Started:   cmp.Or(r.config.Started, time.Now()),
		Seed:      r.config.Seed,
		Objective: r.config.Objective,
		Tools:     r.config.Description.Tools,
		Baselines: header.Baselines,
		Compared:  header.Compared,
	}
	if header.Compared {
		return r.comparison.addProblem(run, scopes)
	}
	var err error
	r.journal, err = beginJournal(r.store.db, run, scopes)
	return err
}

func (r *recorder) BeginTrial() {
	if r.generation != nil {
		r.generation.log.BeginTrial()
	}
}

func (r *recorder) AddTrial(target string, trial eval.Trial, tier cache.Tier, times search.TrialTimes) error {
	if r.journal == nil {
		return nil
	}
	return r.journal.add(target, trial, tier, times)
}

func (r *recorder) MayBeStale(target *eval.Target) bool {
	return !target.Recipe.IsZero() && r.generation.isJoined
}

func (r *recorder) DropStale() error {
	if err := r.generation.drop(); err != nil {
		return err
	}
	r.notify("Measuring again: " + provedStale + ".")
	r.generation = newGeneration(r.store, r.config)
	return r.generation.begin()
}

func (r *recorder) Finish(result *search.Result, interrupted bool) error {
	if r.generation != nil {
		r.generation.log.Settle()
	}
	if err := r.closeGeneration(!interrupted); err != nil || result == nil {
		return err
	}
	if err := r.saveWinners(result); err != nil {
		return err
	}
	return r.journal.end(result)
}

func (r *recorder) Close() {
	_ = r.closeGeneration(false) // It is still open only after another error, which says more.
}

func (r *recorder) closeGeneration(finished bool) error {
	if r.generation == nil || !r.generation.isOpen() {
		return nil
	}
	changed, err := r.generation.close(finished)
	if changed != "" {
		r.notify(changed + " changed during the run, so its trials may not be comparable. The next run measures again.")
	}
	return err
}
