package core

import (
	"encoding/json"
	"fmt"

	"github.com/attune/attune/core/internal/store"
)

// A Store keeps trials and winners in one SQLite file, which several runs may
// share at once.
type Store struct {
	db *store.DB
}

// OpenStore opens the store at path, or creates it. A file that is damaged, is
// no store or comes from a newer attune is refused and left as it is.
func OpenStore(path string) (*Store, error) {
	db, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Close writes the last trials, and reports any that could not be written.
func (s *Store) Close() error { return s.db.Close() }

// scope names the trials that hold for a target, under any further conditions.
func scope(target *Target, conditions ...string) []byte {
	hash := HashOf(append([]string{target.Name, target.Fingerprint.String()}, conditions...)...)
	return hash[:]
}

// openCache returns a cache that starts from a scope's stored trials and
// adds to them. A nil store gives a cache that lives in memory alone.
func (s *Store) openCache(scope []byte) (*cache, error) {
	if s == nil {
		return newCache(func([]byte) error { return nil }), nil
	}
	c := newCache(func(record []byte) error { return s.db.AddTrial(scope, record) })
	return c, s.db.Records(scope, c.load)
}

// saveWinners leaves out a target for which no trial succeeded, so that a run
// which is stopped at once does not displace an earlier winner.
func (s *Store) saveWinners(targets []Target, objective Objective, results []TargetResult) error {
	for i, result := range results {
		if result.Best == nil || !result.Succeeded {
			continue
		}
		earlier, err := s.Winner(&targets[i], objective)
		if err != nil {
			return err
		}
		// Two timings differ by chance, so only exact results are compared.
		if earlier != nil && earlier.Interval == nil && objective.Value(earlier.Objective) < objective.Value(result.Best.Objective) {
			results[i].Displaced = earlier
		}
		winner, err := json.Marshal(result.Best)
		if err != nil {
			return err
		}
		if err := s.db.SetWinner(scope(&targets[i]), objective.String(), winner); err != nil {
			return err
		}
	}
	return nil
}

// sharedScope covers all of a problem's targets.
func sharedScope(targets []Target) []byte {
	var scopes [][]byte
	for i := range targets {
		scopes = append(scopes, scope(&targets[i], "shared"))
	}
	hash := HashOf(scopes...)
	return hash[:]
}

func (s *Store) saveShared(targets []Target, objective Objective, shared []Shared) error {
	data, err := json.Marshal(shared)
	if err != nil || shared == nil {
		return err
	}
	return s.db.SetWinner(sharedScope(targets), objective.String(), data)
}

// Shared returns the last points that a run found for groups of just these targets.
func (s *Store) Shared(targets []Target, objective Objective) (shared []Shared, err error) {
	data, err := s.db.Winner(sharedScope(targets), objective.String())
	if data == nil || err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &shared)
	return shared, err
}

// Winner returns what the last run reported as best for the target as it is
// now, or nil if there was no such run.
func (s *Store) Winner(target *Target, objective Objective) (*Score, error) {
	data, err := s.db.Winner(scope(target), objective.String())
	if data == nil || err != nil {
		return nil, err
	}
	var winner Score
	if err := json.Unmarshal(data, &winner); err != nil {
		return nil, fmt.Errorf("the stored winner of %s is damaged: %w", target.Name, err)
	}
	return &winner, nil
}
