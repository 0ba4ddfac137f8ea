package database

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/internal/need"
)

var scope = []byte("scope")

// fill adds records that do not compress, so that they fill many pages.
func fill(path string, n int) error {
	db, err := Open(path)
	if err != nil {
		return err
	}
	noise := rand.NewChaCha8([32]byte{})
	for i := range n {
		record := fmt.Appendf(nil, "record %d:%200s", i, "")
		_, _ = noise.Read(record[len(record)-200:])
		err = errors.Join(err, db.AddRecord(scope, record))
	}
	return errors.Join(err, db.Close())
}

func count(path string) (n int, err error) {
	db, err := Open(path)
	if err != nil {
		return 0, err
	}
	err = db.Records(scope, func([]byte) error { n++; return nil })
	return n, errors.Join(err, db.Close())
}

func TestRunsShareANewStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	var runs errgroup.Group
	for range 4 {
		runs.Go(func() error { return fill(path, 300) })
	}
	if err := runs.Wait(); err != nil {
		t.Fatal(err)
	}
	if n, err := count(path); n != 1200 || err != nil {
		t.Errorf("got %d records and %v", n, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || files[0].Name() != filepath.Base(path) {
		t.Errorf("the store is not one file of its name: %v", files)
	}
}

func TestTrialsReachTheDiskWithoutClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	db, err := Open(path)
	if err == nil {
		err = db.AddRecord(scope, []byte("record"))
	}
	if err != nil {
		t.Fatal(err)
	}
	need.Eventually(t, "the trial is on disk", func() bool { n, _ := count(path); return n == 1 })
	if err := db.Close(); err != nil {
		t.Error(err)
	}
}

func TestBadStoresAreRefusedAndLeftAlone(t *testing.T) {
	edit := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			data, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, change(data), 0o666))
		}
	}
	execute := func(statement string) func(string) error {
		return func(path string) error {
			db, err := sql.Open("sqlite", path)
			if err != nil {
				return err
			}
			_, err = db.Exec(statement)
			return errors.Join(err, db.Close())
		}
	}
	for name, c := range map[string]struct {
		spoil func(path string) error
		want  string
	}{
		"text":            {edit(func([]byte) []byte { return []byte("my notes\n") }), "is damaged"},
		"one byte":        {edit(func([]byte) []byte { return []byte("\n") }), "is damaged"},
		"truncated":       {edit(func(data []byte) []byte { return data[:len(data)/2] }), "is damaged"},
		"a page wiped":    {edit(func(data []byte) []byte { clear(data[16*4096 : 17*4096]); return data }), "is damaged"},
		"a byte in a row": {edit(func(data []byte) []byte { data[bytes.Index(data, []byte("record 77:"))+20]++; return data }), "is damaged"},
		"newer":           {execute("PRAGMA user_version = 1000"), "from a newer attune"},
		"never released":  {execute("PRAGMA user_version = 1"), "which no release of attune wrote"},
		"not ours":        {execute("PRAGMA application_id = 0"), "another program"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "store.db")
			if err := errors.Join(fill(path, 300), c.spoil(path)); err != nil {
				t.Fatal(err)
			}
			before, _ := os.ReadFile(path)
			if _, err := count(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v", err)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestRecordsAreReadAcrossPages(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	if err := fill(path, 4001); err != nil {
		t.Fatal(err)
	}
	if n, err := count(path); n != 4001 || err != nil {
		t.Errorf("got %d records and %v", n, err)
	}
}
