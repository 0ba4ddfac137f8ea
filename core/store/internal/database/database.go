// Package database is the SQLite file behind a store. It knows tables and
// transactions, not what the rows mean.
package database

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// A DB is an open store.
type DB struct {
	path   string
	sql    *sql.DB
	writer *writer
}

// Open opens or creates a store.
func Open(path string) (*DB, error) {
	db := &DB{path: path}
	if err := db.connect(); err != nil {
		return nil, db.explain(err)
	}
	if err := db.prepareTables(); err != nil {
		return nil, db.explain(errors.Join(err, db.sql.Close()))
	}
	db.writer = startWriter(db.insert)
	return db, nil
}

func (db *DB) connect() error {
	absolute, err := filepath.Abs(db.path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(absolute), 0o777); err != nil {
		return err
	}
	// SQLite would take a file of one byte for an empty one, and overwrite it.
	if info, err := os.Stat(absolute); err == nil && info.Size() == 1 {
		return damageError{errors.New("it holds one byte")}
	}
	// The default rollback journal keeps the store a single file, and opening
	// it to look writes nothing. Writers queue on an immediate lock.
	name := url.URL{Scheme: "file", Path: absolute, RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)"}
	db.sql, err = sql.Open("sqlite", name.String())
	if err != nil {
		return err
	}
	db.sql.SetMaxOpenConns(1)
	return nil
}

// Close writes what is waiting and closes the file.
func (db *DB) Close() error {
	return db.explain(errors.Join(db.writer.stop(), db.sql.Close()))
}

func (db *DB) transact(do func(*sql.Tx) error) error {
	tx, err := db.sql.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already; err says why.
		return err
	}
	return tx.Commit()
}

// query calls scan for each row.
func (db *DB) query(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.sql.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// A damageError is a fault in the file's contents.
type damageError struct{ error }

// explain names the store in an error, and says what to do about damage.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	_, isDamaged := errors.AsType[damageError](err)
	if sqliteErr, ok := errors.AsType[*sqlite.Error](err); ok {
		code := sqliteErr.Code() & 0xff
		if code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
			const advice = "what it holds is whole: make room on its disk, and the same command carries on"
			return fmt.Errorf("store %s: %w; %s", db.path, err, advice)
		}
		isDamaged = code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
	}
	if isDamaged {
		const advice = "it was left as it is: move it away, or name another file with --store"
		return fmt.Errorf("store %s is damaged, or is no store (%w); %s", db.path, err, advice)
	}
	return fmt.Errorf("store %s: %w", db.path, err)
}
