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

type trial struct{ scope, point, record []byte }

// AddTrial queues a trial, which is on disk within a second. It reports the
// failure of any earlier write.
func (db *DB) AddTrial(scope, point, record []byte) error {
	return db.explain(db.writer.add(trial{scope, point, record}))
}

func (db *DB) insert(trials []trial) error {
	return db.transact(func(tx *sql.Tx) error {
		insert, err := tx.Prepare("INSERT INTO trials (scope, point, record) VALUES (?, ?, ?)")
		for _, t := range trials {
			if err != nil {
				break
			}
			_, err = insert.Exec(t.scope, compressor.EncodeAll(t.point, nil), compressor.EncodeAll(t.record, nil))
		}
		return err
	})
}

// Records calls load with each record of a scope, oldest first. An error from
// load counts as damage.
func (db *DB) Records(scope []byte, load func(record []byte) error) (err error) {
	if err := db.writer.flush(); err != nil {
		return db.explain(err)
	}
	rows, err := db.sql.Query("SELECT record FROM trials WHERE scope = ? ORDER BY id", scope)
	if err != nil {
		return db.explain(err)
	}
	defer func() { err = db.explain(errors.Join(err, rows.Close())) }()
	for rows.Next() {
		var packed sql.RawBytes
		if err := rows.Scan(&packed); err != nil {
			return err
		}
		record, err := decompressor.DecodeAll(packed, nil)
		if err == nil {
			err = load(record)
		}
		if err != nil {
			return damage{err}
		}
	}
	return rows.Err()
}
