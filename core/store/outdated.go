package store

import (
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/internal/codec"
)

// This file decides whether what an earlier generation stored still holds.

// readGeneration returns the sum of a generation's updates.
func (s *Store) readGeneration(id string) (generationUpdate, error) {
	var sum generationUpdate
	err := s.db.Records(generationScope(id), func(data []byte) error {
		var update generationUpdate
		err := codec.Unmarshal(data, &update)
		sum.Inputs.Add(update.Inputs)
		sum.Finished = update.Finished
		sum.Dropped = sum.Dropped || update.Dropped
		return err
	})
	return sum, err
}

// whyUnusable says why a generation's trials cannot be used again, or returns "".
func (u generationUpdate) whyUnusable(checker *inputs.Checker) string {
	if u.Dropped {
		return provedStale
	}
	if u.Inputs.Unsteady != "" {
		return u.Inputs.Unsteady + " changed during the last run"
	}
	if u.Inputs.Unknown != "" && u.Finished {
		return "not all that the last run depended on is known, because " + u.Inputs.Unknown
	}
	if path := checker.Changed(u.Inputs); path != "" {
		return path + " has changed since the last run"
	}
	return ""
}

// whyOutdated returns "" if a generation's winners still hold for a target. It remembers its
// answer, because every target of a problem asks the same.
func (s *Store) whyOutdated(generation string, target *eval.Target) (string, error) {
	if generation == "" || target.Inputs == nil {
		return "", nil
	}
	dir := target.Inputs.Dir()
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
