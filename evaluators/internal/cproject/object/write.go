package object

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Replace puts a new file at a path in one step. It never writes to the old one, which
// may be a hard link to a compiler cache's copy.
func Replace(path string, content []byte) error {
	temporary := path + ".attune-" + rand.Text()
	err := os.WriteFile(temporary, content, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // It may not have been made.
	}
	return err
}

// Link writes an object into a folder, and puts a link to it at a path.
func Link(path string, content []byte, folder string) error {
	target := filepath.Join(folder, rand.Text())
	if err := os.WriteFile(target, content, 0o666); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Symlink(target, path)
}

// IsLinked reports whether [Link] has left a path as a link into a folder.
func IsLinked(path, folder string) bool {
	target, err := os.Readlink(path)
	return err == nil && filepath.Dir(target) == folder
}
