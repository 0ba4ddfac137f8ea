// Package store is the SQLite file behind core.Store. It knows tables and
// transactions, not what the rows mean.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// Format is the version of the tables and of what their columns hold.
	Format = 2
	// applicationID marks an SQLite file as a store: "attn".
	applicationID = 0x6174746e
)

// migrations has the statements that make each format from the one before.
var migrations = [Format]string{`
CREATE TABLE trials (
	id     INTEGER PRIMARY KEY,
	scope  BLOB NOT NULL, -- hash of the target and its fingerprint
	point  BLOB NOT NULL,
	record BLOB NOT NULL  -- what the cache learnt: CBOR, compressed with zstd
);
CREATE INDEX trials_by_scope ON trials (scope);
CREATE TABLE winners (
	scope     BLOB NOT NULL,
	objective TEXT NOT NULL,
	winner    TEXT NOT NULL, -- JSON
	PRIMARY KEY (scope, objective)
);`, `
ALTER TABLE trials DROP COLUMN point;
CREATE TABLE runs (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	about   BLOB NOT NULL, -- CBOR, compressed with zstd
	result  BLOB,          -- the same, once the run has ended
	entries INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE uses (
	run   INTEGER NOT NULL,
	scope BLOB NOT NULL,
	PRIMARY KEY (run, scope)
) WITHOUT ROWID;
CREATE TABLE journal (
	id      INTEGER PRIMARY KEY,
	run     INTEGER NOT NULL,
	entries BLOB NOT NULL -- the run's next trials: a sequence of CBOR, compressed with zstd
);
CREATE INDEX journal_by_run ON journal (run);`,
}

// A DB is an open store.
type DB struct {
	path   string
	sql    *sql.DB
	writer *writer
}

// Open opens or creates a store.
func Open(path string) (*DB, error) {
	db := &DB{path: path}
	if err := db.open(); err != nil {
		if db.sql != nil {
			err = errors.Join(err, db.sql.Close())
		}
		return nil, db.explain(err)
	}
	db.writer = startWriter(db.insert)
	return db, nil
}

func (db *DB) open() error {
	absolute, err := filepath.Abs(db.path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(absolute), 0o777); err != nil {
		return err
	}
	// SQLite would take a file of one byte for an empty one, and overwrite it.
	if info, err := os.Stat(absolute); err == nil && info.Size() == 1 {
		return damage{errors.New("it holds one byte")}
	}
	// The default rollback journal keeps the store a single file, and opening
	// it to look writes nothing. Writers queue on an immediate lock.
	name := url.URL{Scheme: "file", Path: absolute, RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)"}
	if db.sql, err = sql.Open("sqlite", name.String()); err != nil {
		return err
	}
	db.sql.SetMaxOpenConns(1)

	var (
		id, format, tables int
		health             string
	)
	err = db.sql.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema), quick_check
		FROM pragma_application_id, pragma_user_version, pragma_quick_check LIMIT 1`).Scan(&id, &format, &tables, &health)
	switch {
	case err != nil:
		return err
	case id != applicationID && (id != 0 || tables != 0):
		return errors.New("it is a database of another program; name another file with --store")
	case format > Format:
		return fmt.Errorf("it has format %d, from a newer attune, and this one reads up to %d; upgrade attune, or name another file with --store", format, Format)
	case health != "ok":
		return damage{errors.New(health)}
	case format < Format:
		return db.transact(migrate)
	}
	return nil
}

func migrate(tx *sql.Tx) error {
	// Another process may have been here first.
	var format int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&format); err != nil || format >= Format {
		return err
	}
	_, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", strings.Join(migrations[max(0, format):], ""), applicationID, Format))
	return err
}

// damage marks an error as a fault in the file's contents.
type damage struct{ error }

// explain names the store in an error, and says what to do about damage.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	_, damaged := errors.AsType[damage](err)
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code := e.Code() & 0xff
		damaged = code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
		if code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
			return fmt.Errorf("store %s: %w; what it holds is whole: make room on its disk, and the same command carries on", db.path, err)
		}
	}
	if damaged {
		return fmt.Errorf("store %s is damaged, or is no store (%w); it was left as it is: move it away, or name another file with --store", db.path, err)
	}
	return fmt.Errorf("store %s: %w", db.path, err)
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

// Close writes what is waiting and closes the file.
func (db *DB) Close() error {
	return db.explain(errors.Join(db.writer.stop(), db.sql.Close()))
}

// SetWinner replaces the winner of a scope under an objective.
func (db *DB) SetWinner(scope []byte, objective string, winner []byte) error {
	_, err := db.sql.Exec("INSERT OR REPLACE INTO winners VALUES (?, ?, ?)", scope, objective, string(winner))
	return db.explain(err)
}

// Winner returns nil if there is none.
func (db *DB) Winner(scope []byte, objective string) ([]byte, error) {
	var winner []byte
	err := db.sql.QueryRow("SELECT winner FROM winners WHERE scope = ? AND objective = ?", scope, objective).Scan(&winner)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return winner, db.explain(err)
}
