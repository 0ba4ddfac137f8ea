package database

import "database/sql"

// AddRecord queues a record of a scope, which is on disk within a second. It reports the
// failure of any earlier write.
func (db *DB) AddRecord(scope, record []byte) error {
	return db.explain(db.writer.add(write{scope: scope, data: record}))
}

// Flush writes all that is queued.
func (db *DB) Flush() error { return db.explain(db.writer.flush()) }

func (db *DB) insert(writes []write) error {
	return db.transact(func(tx *sql.Tx) error {
		insertRecord, err := tx.Prepare("INSERT INTO trials (scope, record) VALUES (?, ?)")
		if err != nil {
			return err
		}
		entriesByRun := map[int][][]byte{}
		for _, w := range writes {
			if w.scope == nil {
				entriesByRun[w.run] = append(entriesByRun[w.run], w.data)
				continue
			}
			if _, err := insertRecord.Exec(w.scope, compress(w.data)); err != nil {
				return err
			}
		}
		for run, entries := range entriesByRun {
			if err := extendJournal(tx, run, entries); err != nil {
				return err
			}
		}
		return nil
	})
}

// Records calls load with each record of a scope, oldest first. An error from
// load counts as damage.
func (db *DB) Records(scope []byte, load func(record []byte) error) error {
	const query = "SELECT id, record FROM trials WHERE scope = ? AND id > ? ORDER BY id LIMIT 2000"
	return db.readInPages(query, scope, func(record []byte) error {
		if err := load(record); err != nil {
			return db.explain(damageError{err})
		}
		return nil
	})
}

// readInPages visits the rows of a key, by a query that takes the key and the last id. It reads a
// page at a time, because a reader keeps other processes from writing.
func (db *DB) readInPages(query string, key any, visit func([]byte) error) error {
	if err := db.Flush(); err != nil {
		return err
	}
	lastID := 0
	for {
		var page [][]byte
		scan := func(rows *sql.Rows) error {
			var compressed []byte
			err := rows.Scan(&lastID, &compressed)
			page = append(page, compressed)
			return err
		}
		if err := db.query(scan, query, key, lastID); err != nil || page == nil {
			return db.explain(err)
		}
		for _, compressed := range page {
			data, err := decompress(compressed)
			if err != nil {
				return db.explain(err)
			}
			if err := visit(data); err != nil {
				return err
			}
		}
	}
}
