package store

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/search"
)

// resultChunk is the size of the pieces in which a comparison's result is the entries of its journal.
const resultChunk = 64 << 10

// A Comparison is the [search.Store] of the calls of [search.Compare] for one problem after another.
// They are listed as one run, once the first has begun.
type Comparison struct {
	store *Store
	// journal is nil until then.
	journal *journal
}

// NewComparison begins one.
func (s *Store) NewComparison() *Comparison { return &Comparison{store: s} }

// NewRecorder implements [search.Store].
func (c *Comparison) NewRecorder(config search.Config) (search.Recorder, error) {
	return c.store.newRecorder(config, c)
}

func (c *Comparison) addProblem(run Run, scopes [][]byte) error {
	if c.journal != nil {
		return c.store.db.AddUses(c.journal.run.ID, scopes)
	}
	var err error
	c.journal, err = beginJournal(c.store.db, run, scopes)
	return err
}

// End stores a result, which may be any plain data, and returns the comparison's number.
func (c *Comparison) End(result any) (int, error) {
	data, err := codec.Marshal(result)
	if err != nil {
		return 0, err
	}
	id := c.journal.run.ID
	for chunk := range slices.Chunk(data, resultChunk) {
		if err := c.store.db.AddEntry(id, chunk); err != nil {
			return 0, err
		}
	}
	return id, c.journal.end(nil)
}

// ReadComparison fills in what [Comparison.End] was given.
func (s *Store) ReadComparison(run Run, result any) error {
	if run.Took == 0 {
		return fmt.Errorf("comparison %d has no result: it is under way, was abandoned, or is from an older attune. "+
			"Its command carries on from what the store has", run.ID)
	}
	var data []byte
	err := s.db.Journal(run.ID, func(chunks []byte) error {
		data = append(data, chunks...)
		return nil
	})
	if err != nil {
		return err
	}
	if err := codec.Unmarshal(data, result); err != nil {
		return fmt.Errorf("the stored comparison %d is damaged: %w", run.ID, err)
	}
	return nil
}
