package core

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/inputs"
)

// A kept value is a winner, or the shared points, of one generation. A row of the store has
// those of the latest few, the newest first, so that a change can be undone.
type kept[T any] struct {
	// Generation is empty for a target that has none.
	Generation string `json:"generation"`
	Value      T      `json:"value"`
}

// canonicalCBOR encodes equal maps alike.
var canonicalCBOR, _ = cbor.CoreDetEncOptions().EncMode()

// winnerScope covers the space too: two problems can share their trials, but not their winner.
func winnerScope(target *Target) []byte {
	s := target.Space
	space, _ := canonicalCBOR.Marshal([]any{ // These are plain data.
		s.Phases, s.MaxLength, s.HasParts, s.Params, s.Constraints, s.Constants, s.Rows, target.Group, target.HeldOut,
	})
	return scope(target, "the winner in", HashOf(space).String())
}

// sharedScope covers the scopes of all of a problem's targets.
func sharedScope(targets []Target, scopeOf func(*Target) []byte) []byte {
	var scopes [][]byte
	for i := range targets {
		scopes = append(scopes, scopeOf(&targets[i]))
	}
	hash := HashOf(scopes...)
	return hash[:]
}

// saveWinners leaves out a target for which no trial succeeded, so that a run
// which is stopped at once does not displace an earlier winner.
func (s *Store) saveWinners(targets []Target, g *generation, objective Objective, results []TargetResult) error {
	s.outdated.Clear()
	for i, result := range results {
		if result.Best == nil || !result.Succeeded {
			continue
		}
		earlier, err := keep(s, winnerScope(&targets[i]), objective, kept[*Score]{g.of(&targets[i]), result.Best})
		if err != nil {
			return err
		}
		// Two timings differ by chance, so only exact results are compared.
		isExact := earlier != nil && earlier.Interval == nil
		if isExact && objective.Value(earlier.Objective) < objective.Value(result.Best.Objective) {
			results[i].Displaced = earlier
		}
	}
	return nil
}

func (s *Store) saveShared(targets []Target, g *generation, objective Objective, shared []Shared) error {
	if shared == nil {
		return nil
	}
	_, err := keep(s, sharedScope(targets, winnerScope), objective, kept[[]Shared]{g.of(&targets[0]), shared})
	return err
}

// Winner returns what the last run reported as best for the target as it is now, or nil if there
// was no such run. A run whose files have changed since does not count. Its environment may differ.
func (s *Store) Winner(target *Target, objective Objective) (*Score, error) {
	var row []kept[*Score]
	if err := s.readRow(winnerScope(target), objective, &row); err != nil {
		return nil, err
	}
	if row != nil {
		return latestValid(s, row, target)
	}
	// The first release kept one winner for all spaces, under the fingerprint alone.
	var winner *Score
	key := HashOf(target.Name, target.Fingerprint.String())
	if err := s.readRow(key[:], objective, &winner); err != nil {
		return nil, err
	}
	if winner == nil || winner.Point == nil {
		return winner, nil
	}
	space, err := NewSpace(target.Space)
	if err != nil || space.Check(*winner.Point) != nil {
		return nil, err
	}
	winner.Unjudged = !target.Rules.IsZero()
	return winner, nil
}

// Shared returns the last points that a run found for groups of just these targets.
func (s *Store) Shared(targets []Target, objective Objective) ([]Shared, error) {
	var row []kept[[]Shared]
	if err := s.readRow(sharedScope(targets, winnerScope), objective, &row); err != nil {
		return nil, err
	}
	if row != nil {
		return latestValid(s, row, &targets[0])
	}
	// As with winners, the first release went by the fingerprints alone.
	key := sharedScope(targets, func(target *Target) []byte {
		hash := HashOf(target.Name, target.Fingerprint.String(), "shared")
		return hash[:]
	})
	var shared []Shared
	err := s.readRow(key, objective, &shared)
	return shared, err
}

// readRow leaves into as it is if there is no such row.
func (s *Store) readRow(scope []byte, objective Objective, into any) error {
	data, err := s.db.Winner(scope, objective.String())
	if data == nil || err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("a winner in the store %s is damaged: %w", s.path, err)
	}
	return nil
}

// keep puts a value at the head of a row. It returns the one of the same generation that it replaces.
func keep[T any](s *Store, scope []byte, objective Objective, latest kept[T]) (replaced T, err error) {
	var row []kept[T]
	if err := s.readRow(scope, objective, &row); err != nil {
		return replaced, err
	}
	i := slices.IndexFunc(row, func(k kept[T]) bool { return k.Generation == latest.Generation })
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
func latestValid[T any](s *Store, row []kept[T], target *Target) (none T, err error) {
	for _, k := range row {
		if k.Generation == "" || target.Inputs == nil {
			return k.Value, nil
		}
		why, err := s.whyOutdated(k.Generation, target.Inputs.Dir())
		if err != nil {
			return none, err
		}
		if why == "" {
			return k.Value, nil
		}
	}
	return none, nil
}

// WhyNoWinner says why the last run's winner no longer holds for a target for which [Store.Winner]
// has none, as in "data has changed since the last run". It returns "" if it knows of no such run.
func (s *Store) WhyNoWinner(target *Target, objective Objective) (string, error) {
	var row []kept[*Score]
	if err := s.readRow(winnerScope(target), objective, &row); err != nil {
		return "", err
	}
	if len(row) == 0 || row[0].Generation == "" || target.Inputs == nil {
		return "", nil
	}
	return s.whyOutdated(row[0].Generation, target.Inputs.Dir())
}

// whyOutdated returns "" if a generation's winners still hold. It remembers its answer, because
// every target of a problem asks the same.
func (s *Store) whyOutdated(generation, dir string) (string, error) {
	key := [2]string{generation, dir}
	if answer, ok := s.outdated.Load(key); ok {
		return answer.(string), nil
	}
	earlier, err := s.readGeneration(generation)
	if err != nil {
		return "", err
	}
	why := ""
	if earlier.Dropped {
		why = provedStale
	} else if path := inputs.NewChecker(dir, s.path).SurelyChanged(earlier.Inputs); path != "" {
		why = path + " has changed since the last run"
	}
	s.outdated.Store(key, why)
	return why, nil
}
