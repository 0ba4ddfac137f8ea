package database

import (
	"database/sql"
	"errors"
	"fmt"
)

const (
	// Format is the version of the tables and of what their columns hold. It is the first that was
	// released. A new one needs a migration from each released one, in prepareTables.
	Format = 2
	// applicationID marks an SQLite file as a store: "attn".
	applicationID = 0x6174746e
)

const schema = `
CREATE TABLE trials (
	id     INTEGER PRIMARY KEY,
	scope  BLOB NOT NULL, -- hash of the target and its fingerprint
	record BLOB NOT NULL  -- what the cache learnt: CBOR, compressed with zstd
);
CREATE INDEX trials_by_scope ON trials (scope);
CREATE TABLE winners (
	scope     BLOB NOT NULL,
	objective TEXT NOT NULL,
	winner    TEXT NOT NULL, -- JSON
	PRIMARY KEY (scope, objective)
);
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
CREATE INDEX journal_by_run ON journal (run);`

// prepareTables creates those of an empty file, and refuses a file that is no sound store of this format.
func (db *DB) prepareTables() error {
	const query = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema), quick_check
		FROM pragma_application_id, pragma_user_version, pragma_quick_check LIMIT 1`
	var (
		id, format, tables int
		health             string
	)
	err := db.sql.QueryRow(query).Scan(&id, &format, &tables, &health)
	switch {
	case err != nil:
		return err
	case id != applicationID && (id != 0 || tables != 0):
		return errors.New("it is a database of another program; name another file with --store")
	case format > Format:
		return fmt.Errorf("it has format %d, from a newer attune, and this one reads up to %d; "+
			"upgrade attune, or name another file with --store", format, Format)
	case health != "ok":
		return damageError{errors.New(health)}
	case tables == 0:
		return db.transact(createTables)
	case format < Format:
		return fmt.Errorf("it has format %d, which no release of attune wrote; name another file with --store", format)
	}
	return nil
}

func createTables(tx *sql.Tx) error {
	// Another process may have been here first.
	var tables int
	if err := tx.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables > 0 {
		return err
	}
	marks := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, Format)
	_, err := tx.Exec(schema + marks)
	return err
}
