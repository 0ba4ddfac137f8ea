package database

import (
	"database/sql"
	"errors"
)

// SetWinner replaces the winner of a scope under an objective.
func (db *DB) SetWinner(scope []byte, objective string, winner []byte) error {
	_, err := db.sql.Exec("INSERT OR REPLACE INTO winners VALUES (?, ?, ?)", scope, objective, string(winner))
	return db.explain(err)
}

// Winner returns nil if there is none.
func (db *DB) Winner(scope []byte, objective string) ([]byte, error) {
	const query = "SELECT winner FROM winners WHERE scope = ? AND objective = ?"
	var winner []byte
	err := db.sql.QueryRow(query, scope, objective).Scan(&winner)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return winner, db.explain(err)
}
