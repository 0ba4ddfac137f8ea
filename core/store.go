package core

import (
	"sync"

	"github.com/attune/attune/core/internal/store"
)

// A Store keeps trials and winners in one SQLite file, which several runs may
// share at once.
type Store struct {
	db   *store.DB
	path string
	// outdated holds the answers of whyOutdated, until the next run ends.
	outdated sync.Map
}

// OpenStore opens the store at path, or creates it. A file that is damaged, is
// no store or comes from a newer attune is refused and left as it is.
func OpenStore(path string) (*Store, error) {
	db, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return &Store{db: db, path: path}, nil
}

// Close writes the last trials, and reports any that could not be written.
func (s *Store) Close() error { return s.db.Close() }

// scope names the trials that hold for a target, under any further conditions.
func scope(target *Target, conditions ...string) []byte {
	if !target.Rules.IsZero() {
		conditions = append([]string{target.Rules.String()}, conditions...)
	}
	hash := HashOf(append([]string{target.Name, target.identity().String()}, conditions...)...)
	return hash[:]
}

// openCache returns a cache that starts from a scope's stored trials and
// adds to them. A nil store gives a cache that lives in memory alone.
func (s *Store) openCache(scope []byte, target *Target, g *generation) (*cache, error) {
	if s == nil {
		return newCache(func([]byte) error { return nil }), nil
	}
	c := newCache(func(record []byte) error {
		// No trial may reach the disk before the inputs that it read.
		if err := g.save(); err != nil {
			return err
		}
		return s.db.AddTrial(scope, record)
	})
	return c, s.db.Records(scope, func(record []byte) error { return c.load(record, target.isLasting) })
}
