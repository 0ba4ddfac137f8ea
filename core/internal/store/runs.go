package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"slices"
)

// A Run is a row of that table. Result is empty until it has ended.
type Run struct {
	ID, Entries   int
	About, Result []byte
}

// BeginRun adds a run that uses the trials of some scopes, and returns its number.
func (db *DB) BeginRun(about []byte, scopes [][]byte) (id int, err error) {
	err = db.transact(func(tx *sql.Tx) error {
		err := tx.QueryRow("INSERT INTO runs (about) VALUES (?) RETURNING id", compressor.EncodeAll(about, nil)).Scan(&id)
		for i := 0; err == nil && i < len(scopes); i++ {
			_, err = tx.Exec("INSERT OR IGNORE INTO uses VALUES (?, ?)", id, scopes[i])
		}
		return err
	})
	return id, db.explain(err)
}

// AddEntry queues an entry of a run's journal, as [DB.AddTrial] does a trial.
func (db *DB) AddEntry(run int, entry []byte) error {
	return db.explain(db.writer.add(trial{run: run, data: entry}))
}

func extendJournal(tx *sql.Tx, run int, entries [][]byte) (err error) {
	// Entries are alike, and compress well together.
	for chunk := range slices.Chunk(entries, 500) {
		if _, err := tx.Exec("INSERT INTO journal (run, entries) VALUES (?, ?)", run, compressor.EncodeAll(bytes.Join(chunk, nil), nil)); err != nil {
			return err
		}
	}
	_, err = tx.Exec("UPDATE runs SET entries = entries + ? WHERE id = ?", len(entries), run)
	return err
}

// EndRun gives a run its result, once all of its journal is on disk.
func (db *DB) EndRun(run int, result []byte) error {
	err := db.writer.flush()
	if err == nil {
		_, err = db.sql.Exec("UPDATE runs SET result = ? WHERE id = ?", compressor.EncodeAll(result, nil), run)
	}
	return db.explain(err)
}

// Runs returns them all, oldest first.
func (db *DB) Runs() (runs []Run, err error) {
	err = db.rows(func(rows *sql.Rows) (err error) {
		var r Run
		if err := rows.Scan(&r.ID, &r.Entries, &r.About, &r.Result); err != nil {
			return err
		}
		if r.About, err = unpack(r.About); err == nil && r.Result != nil {
			r.Result, err = unpack(r.Result)
		}
		runs = append(runs, r)
		return err
	}, "SELECT id, entries, about, result FROM runs ORDER BY id")
	return runs, db.explain(err)
}

// Journal calls visit with the entries of a run in their order, several end to end at a time.
func (db *DB) Journal(run int, visit func(entries []byte) error) error {
	return db.each("SELECT id, entries FROM journal WHERE run = ? AND id > ? ORDER BY id LIMIT 20", run, visit)
}

// Remove deletes runs, and those of their trials that no other uses. Winners stay.
func (db *DB) Remove(runs []int) error {
	err := db.transact(func(tx *sql.Tx) (err error) {
		for _, run := range runs {
			_, failure := tx.Exec("DELETE FROM runs WHERE id = ?", run)
			err = cmp.Or(err, failure)
		}
		_, failure := tx.Exec(`DELETE FROM trials WHERE scope IN (SELECT scope FROM uses EXCEPT SELECT scope FROM uses JOIN runs ON runs.id = run);
			DELETE FROM uses WHERE run NOT IN (SELECT id FROM runs);
			DELETE FROM journal WHERE run NOT IN (SELECT id FROM runs)`)
		return cmp.Or(err, failure)
	})
	if err == nil {
		_, err = db.sql.Exec("VACUUM")
	}
	return db.explain(err)
}
