package store

// This file keeps the single runs of comparisons, so that one with more seeds or strategies makes only the new ones.

import (
	"crypto/rand"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/space"
)

// A storedRun is a record in the scope of its [search.RunKey].
type storedRun struct {
	Run search.ComparedRun `cbor:"1,keyasint"`
	// Process stands for the plugin's process that made the run. Inputs is what that
	// has used since its last stored run. Both are empty for a built-in strategy.
	Process string        `cbor:"2,keyasint,omitempty"`
	Inputs  inputs.Record `cbor:"3,keyasint,omitzero"`
}

func (r *recorder) OpenRuns(key search.RunKey) ([]search.ComparedRun, func(search.ComparedRun) error, error) {
	scope := r.runScope(key)
	if r.comparison != nil {
		if err := r.store.db.AddUses(r.comparison.journal.run.ID, [][]byte{scope}); err != nil {
			return nil, nil, err
		}
	}
	runs, err := r.readRuns(scope, key.Inputs)
	process := rand.Text()
	save := func(run search.ComparedRun) error {
		mayPass := func(cause eval.Cause) bool { return !isLastingCause(cause, key.Scopes) }
		if slices.ContainsFunc(run.Causes, mayPass) {
			return nil
		}
		stored := storedRun{Run: run}
		if key.Inputs != nil {
			stored.Process = process
			stored.Inputs = key.Inputs.Take()
		}
		data, err := codec.Marshal(stored)
		if err != nil {
			return err
		}
		return r.addRecord(scope, data)
	}
	if key.Inputs != nil {
		// The process may have had runs in another scope. This one must be told all of its inputs again.
		key.Inputs.Begin(inputs.Record{}, r.store.path)
	}
	return runs, save, err
}

// isLastingCause reports whether the failures of a cause would surely happen again, on every target.
func isLastingCause(cause eval.Cause, scopes []search.Scope) bool {
	if cause == eval.CauseRequirement || cause == eval.CauseObjective {
		return true // They come of metrics, which the cache keeps too.
	}
	mayPass := func(scope search.Scope) bool { return !wouldRepeat(&eval.Failure{Cause: cause}, scope.Target) }
	return !slices.ContainsFunc(scopes, mayPass)
}

func (r *recorder) runScope(key search.RunKey) []byte {
	words := []string{"the compared runs of", key.Terms.String(), r.config.Objective.String()}
	var spaces []space.SpaceDef
	for _, scope := range key.Scopes {
		words = append(words, string(r.trialScope(scope)), scope.Target.Group)
		spaces = append(spaces, scope.Target.Space)
	}
	if r.spaceHash == "" {
		encoded, _ := canonicalCBOR.Marshal(spaces) // These are plain data.
		r.spaceHash = space.HashOf(encoded).String()
	}
	words = append(words, r.spaceHash)
	if key.Inputs != nil {
		environment := inputs.Environment()
		words = append(words, key.Inputs.Dir(), string(environment[:]))
	}
	return scopeOf(words...)
}

// readRuns leaves out those of a plugin whose files have changed since, or are not all known.
func (r *recorder) readRuns(scope []byte, log *inputs.Log) ([]search.ComparedRun, error) {
	var all []storedRun
	usedBy := map[string]inputs.Record{}
	err := r.store.db.Records(scope, func(data []byte) error {
		var stored storedRun
		err := codec.Unmarshal(data, &stored)
		used := usedBy[stored.Process]
		used.Add(stored.Inputs)
		usedBy[stored.Process] = used
		all = append(all, stored)
		return err
	})
	isOutdated := map[string]bool{}
	if log != nil {
		checker := inputs.NewChecker(log.Dir(), r.store.path)
		for process, used := range usedBy {
			// New files beside the plugin, such as the comparison's own reports, change nothing.
			isOutdated[process] = used.Unknown != "" || used.Unsteady != "" || checker.SurelyChanged(used) != ""
		}
	}
	var runs []search.ComparedRun
	for _, stored := range all {
		if !isOutdated[stored.Process] {
			runs = append(runs, stored.Run)
		}
	}
	return runs, err
}
