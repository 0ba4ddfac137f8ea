package store

import (
	"database/sql"
	"errors"

	"github.com/klauspost/compress/zstd"
)

// Each frame carries a checksum, so damage inside a row, which SQLite cannot
// see, is found when the row is read. Neither call fails with fixed options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<30))
)

// A trial is a record for the cache of a scope, or else an entry in the journal of a run.
type trial struct {
	scope []byte
	run   int
	data  []byte
}

// AddTrial queues a trial, which is on disk within a second. It reports the
// failure of any earlier write.
func (db *DB) AddTrial(scope, record []byte) error {
	return db.explain(db.writer.add(trial{scope: scope, data: record}))
}

// Flush writes the trials that are queued.
func (db *DB) Flush() error { return db.explain(db.writer.flush()) }

func (db *DB) insert(trials []trial) error {
	return db.transact(func(tx *sql.Tx) error {
		insert, err := tx.Prepare("INSERT INTO trials (scope, record) VALUES (?, ?)")
		entries := map[int][][]byte{}
		for _, t := range trials {
			if t.scope == nil {
				entries[t.run] = append(entries[t.run], t.data)
			} else if err == nil {
				_, err = insert.Exec(t.scope, compressor.EncodeAll(t.data, nil))
			}
		}
		for run, own := range entries {
			if err == nil {
				err = extendJournal(tx, run, own)
			}
		}
		return err
	})
}

// Records calls load with each record of a scope, oldest first. An error from
// load counts as damage.
func (db *DB) Records(scope []byte, load func(record []byte) error) error {
	return db.each("SELECT id, record FROM trials WHERE scope = ? AND id > ? ORDER BY id LIMIT 2000", scope, func(record []byte) error {
		if err := load(record); err != nil {
			return db.explain(damage{err})
		}
		return nil
	})
}

// each unpacks the rows of a key. It reads a page at a time, because a reader keeps other
// processes from writing.
func (db *DB) each(query string, key any, visit func([]byte) error) error {
	if err := db.writer.flush(); err != nil {
		return db.explain(err)
	}
	for last := 0; ; {
		var page [][]byte
		err := db.rows(func(rows *sql.Rows) error {
			page = append(page, nil)
			return rows.Scan(&last, &page[len(page)-1])
		}, query, key, last)
		if err != nil || page == nil {
			return db.explain(err)
		}
		for _, packed := range page {
			data, err := unpack(packed)
			if err != nil {
				return db.explain(err)
			} else if err := visit(data); err != nil {
				return err
			}
		}
	}
}

func (db *DB) rows(scan func(*sql.Rows) error, query string, args ...any) (err error) {
	rows, err := db.sql.Query(query, args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = scan(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

func unpack(packed []byte) ([]byte, error) {
	data, err := decompressor.DecodeAll(packed, nil)
	if err != nil {
		return nil, damage{err}
	}
	return data, nil
}
