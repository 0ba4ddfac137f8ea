// Package store keeps what runs have learnt: the records of their caches, a journal of
// their trials, and their winners. A [Store] is given to a search as its [search.Config.Store].
package store

import (
	"sync"

	"github.com/attune/attune/core/store/internal/database"
)

// A Store is one SQLite file, which several runs may share at once.
type Store struct {
	db   *database.DB
	path string
	// outdated holds the answers of whyOutdated, until the next run ends.
	outdated sync.Map
}

// Open opens the store at path, or creates it. A file that is damaged, is
// no store or comes from a newer attune is refused and left as it is.
func Open(path string) (*Store, error) {
	db, err := database.Open(path)
	if err != nil {
		return nil, err
	}
	return &Store{db: db, path: path}, nil
}

// Path returns the one that the store was opened with.
func (s *Store) Path() string { return s.path }

// Close writes the last trials, and reports any that could not be written.
func (s *Store) Close() error { return s.db.Close() }
