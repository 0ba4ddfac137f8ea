package store

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/space"
)

// A version is a winner, or the shared points, of one generation. A row of the store has
// those of the latest few, the newest first, so that a change can be undone.
type version[T any] struct {
	// Generation is empty for a target that has none.
	Generation string `json:"generation"`
	Value      T      `json:"value"`
}

// saveWinners leaves out a target for which no trial succeeded, so that a run
// which is stopped at once does not displace an earlier winner.
func (r *recorder) saveWinners(result *search.Result) error {
	r.store.outdated.Clear()
	targets := r.config.Description.Targets
	objective := r.config.Objective
	for i := range result.Targets {
		t := &result.Targets[i]
		if t.Best == nil || !t.Succeeded {
			continue
		}
		latest := version[*search.Score]{r.generationOf(&targets[i]), t.Best}
		earlier, err := addVersion(r.store, winnerScope(&targets[i]), objective, latest)
		if err != nil {
			return err
		}
		if t.Pareto != nil {
			front := version[*search.Front]{latest.Generation, t.Pareto}
			if _, err := addVersion(r.store, frontScope(&targets[i]), objective, front); err != nil {
				return err
			}
		}
		// Two timings differ by chance, so only exact results are compared.
		isExact := earlier != nil && earlier.Interval == nil && t.Instances == nil && t.Pareto == nil
		if isExact && objective.Value(earlier.Objective) < objective.Value(t.Best.Objective) {
			t.Displaced = earlier
		}
	}
	if result.Shared == nil {
		return nil
	}
	latest := version[[]search.Shared]{r.generationOf(&targets[0]), result.Shared}
	_, err := addVersion(r.store, problemScope(targets, winnerScope), objective, latest)
	return err
}

// Winner returns what the last run reported as best for the target as it is now, or nil if there
// was no such run. A run whose files have changed since does not count. Its environment may differ.
func (s *Store) Winner(target *eval.Target, objective eval.Objective) (*search.Score, error) {
	var row []version[*search.Score]
	if err := s.readRow(winnerScope(target), objective, &row); err != nil {
		return nil, err
	}
	if row == nil {
		return s.firstReleaseWinner(target, objective)
	}
	return latestValid(s, row, target)
}

// Front is like [Store.Winner], for a run with several objectives.
func (s *Store) Front(target *eval.Target, objective eval.Objective) (*search.Front, error) {
	var row []version[*search.Front]
	if err := s.readRow(frontScope(target), objective, &row); err != nil {
		return nil, err
	}
	return latestValid(s, row, target)
}

// firstReleaseWinner reads a store of the first release, which kept one winner for all
// spaces, under the fingerprint alone.
func (s *Store) firstReleaseWinner(target *eval.Target, objective eval.Objective) (*search.Score, error) {
	var winner *search.Score
	if err := s.readRow(scopeOf(target.Name, target.Fingerprint.String()), objective, &winner); err != nil {
		return nil, err
	}
	if winner == nil || winner.Point == nil {
		return winner, nil
	}
	current, err := space.New(target.Space)
	if err != nil {
		return nil, err
	}
	winner.Unjudged = !target.Rules.IsZero()
	if winner.Unjudged {
		// The evaluator may have gained parameters. The judging shows whether their first values change the winner.
		winner.Point.Params = withDefaults(winner.Point.Params, current.Start.Params)
	}
	if current.Check(*winner.Point) != nil {
		return nil, nil
	}
	return winner, nil
}

func withDefaults(params, defaults map[string]space.Value) map[string]space.Value {
	if len(defaults) == 0 {
		return params
	}
	all := maps.Clone(defaults)
	maps.Copy(all, params)
	return all
}

// WhyNoWinner says why the last run's winner no longer holds for a target for which [Store.Winner]
// has none, as in "data has changed since the last run". It returns "" if it knows of no such run.
func (s *Store) WhyNoWinner(target *eval.Target, objective eval.Objective) (string, error) {
	var row []version[*search.Score]
	if err := s.readRow(winnerScope(target), objective, &row); err != nil || len(row) == 0 {
		return "", err
	}
	return s.whyOutdated(row[0].Generation, target)
}

// Shared returns the last points that a run found for groups of just these targets.
func (s *Store) Shared(targets []eval.Target, objective eval.Objective) ([]search.Shared, error) {
	var row []version[[]search.Shared]
	if err := s.readRow(problemScope(targets, winnerScope), objective, &row); err != nil {
		return nil, err
	}
	if row != nil {
		return latestValid(s, row, &targets[0])
	}
	// As with winners, the first release went by the fingerprints alone.
	scope := problemScope(targets, func(t *eval.Target) []byte {
		return scopeOf(t.Name, t.Fingerprint.String(), "shared")
	})
	var shared []search.Shared
	err := s.readRow(scope, objective, &shared)
	return shared, err
}

// readRow leaves into as it is if there is no such row.
func (s *Store) readRow(scope []byte, objective eval.Objective, into any) error {
	data, err := s.db.Winner(scope, objective.String())
	if data == nil || err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("a winner in the store %s is damaged: %w", s.path, err)
	}
	return nil
}

// addVersion puts one at the head of a row. It returns the value of the same generation that it replaces.
func addVersion[T any](s *Store, scope []byte, objective eval.Objective, latest version[T]) (replaced T, err error) {
	var row []version[T]
	if err := s.readRow(scope, objective, &row); err != nil {
		return replaced, err
	}
	i := slices.IndexFunc(row, func(v version[T]) bool { return v.Generation == latest.Generation })
	if i >= 0 {
		replaced = row[i].Value
		row = slices.Delete(row, i, i+1)
	}
	row = slices.Insert(row, 0, latest)
	data, err := json.Marshal(row[:min(len(row), maxGenerations)])
	if err != nil {
		return replaced, err
	}
	return replaced, s.db.SetWinner(scope, objective.String(), data)
}

// latestValid returns the newest value of a row whose files are not known to have changed.
func latestValid[T any](s *Store, row []version[T], target *eval.Target) (none T, err error) {
	for _, v := range row {
		why, err := s.whyOutdated(v.Generation, target)
		if err != nil {
			return none, err
		}
		if why == "" {
			return v.Value, nil
		}
	}
	return none, nil
}
