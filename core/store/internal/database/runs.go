package database

import (
	"bytes"
	"database/sql"
	"slices"
)

// entriesPerRow is how many entries of a journal are compressed together. They are alike, so that pays.
const entriesPerRow = 500

// A Run is a row of that table. Result is empty until it has ended.
type Run struct {
	ID, Entries   int
	About, Result []byte
}

// BeginRun adds a run that uses the trials of some scopes, and returns its number.
func (db *DB) BeginRun(about []byte, scopes [][]byte) (int, error) {
	var id int
	err := db.transact(func(tx *sql.Tx) error {
		err := tx.QueryRow("INSERT INTO runs (about) VALUES (?) RETURNING id", compress(about)).Scan(&id)
		if err != nil {
			return err
		}
		return addUses(tx, id, scopes)
	})
	return id, db.explain(err)
}

// AddUses notes that a run uses the trials of further scopes.
func (db *DB) AddUses(run int, scopes [][]byte) error {
	return db.explain(db.transact(func(tx *sql.Tx) error { return addUses(tx, run, scopes) }))
}

func addUses(tx *sql.Tx, run int, scopes [][]byte) error {
	for _, scope := range scopes {
		if _, err := tx.Exec("INSERT OR IGNORE INTO uses VALUES (?, ?)", run, scope); err != nil {
			return err
		}
	}
	return nil
}

// AddEntry queues an entry of a run's journal, as [DB.AddRecord] does a record.
func (db *DB) AddEntry(run int, entry []byte) error {
	return db.explain(db.writer.add(write{run: run, data: entry}))
}

func extendJournal(tx *sql.Tx, run int, entries [][]byte) error {
	for chunk := range slices.Chunk(entries, entriesPerRow) {
		_, err := tx.Exec("INSERT INTO journal (run, entries) VALUES (?, ?)", run, compress(bytes.Join(chunk, nil)))
		if err != nil {
			return err
		}
	}
	_, err := tx.Exec("UPDATE runs SET entries = entries + ? WHERE id = ?", len(entries), run)
	return err
}

// EndRun gives a run its result, once all of its journal is on disk.
func (db *DB) EndRun(run int, result []byte) error {
	if err := db.Flush(); err != nil {
		return err
	}
	_, err := db.sql.Exec("UPDATE runs SET result = ? WHERE id = ?", compress(result), run)
	return db.explain(err)
}

// Runs returns them all, oldest first.
func (db *DB) Runs() ([]Run, error) {
	var runs []Run
	scan := func(rows *sql.Rows) error {
		run, err := scanRun(rows)
		runs = append(runs, run)
		return err
	}
	err := db.query(scan, "SELECT id, entries, about, result FROM runs ORDER BY id")
	return runs, db.explain(err)
}

func scanRun(rows *sql.Rows) (run Run, err error) {
	if err := rows.Scan(&run.ID, &run.Entries, &run.About, &run.Result); err != nil {
		return run, err
	}
	run.About, err = decompress(run.About)
	if err != nil || run.Result == nil {
		return run, err
	}
	run.Result, err = decompress(run.Result)
	return run, err
}

// Journal calls visit with the entries of a run in their order, several end to end at a time.
func (db *DB) Journal(run int, visit func(entries []byte) error) error {
	return db.readInPages("SELECT id, entries FROM journal WHERE run = ? AND id > ? ORDER BY id LIMIT 20", run, visit)
}

// Remove deletes runs, and those of their trials that no other uses. Winners stay.
func (db *DB) Remove(runs []int) error {
	const deleteUnused = `
		DELETE FROM trials WHERE scope IN (
			SELECT scope FROM uses EXCEPT SELECT scope FROM uses JOIN runs ON runs.id = run
		);
		DELETE FROM uses WHERE run NOT IN (SELECT id FROM runs);
		DELETE FROM journal WHERE run NOT IN (SELECT id FROM runs)`
	err := db.transact(func(tx *sql.Tx) error {
		for _, run := range runs {
			if _, err := tx.Exec("DELETE FROM runs WHERE id = ?", run); err != nil {
				return err
			}
		}
		_, err := tx.Exec(deleteUnused)
		return err
	})
	if err != nil {
		return db.explain(err)
	}
	_, err = db.sql.Exec("VACUUM")
	return db.explain(err)
}
