package eval

import (
	"bytes"
	"crypto/rand"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
)

// An Export is a folder of files, and the way to build it.
type Export struct {
	// Files holds the contents by relative path.
	Files map[string][]byte
	// Command builds the export once the folder's path is appended.
	Command []string
}

// Write puts the files in dir, and nowhere else whatever their names. It
// returns the command that builds them. If that is make, it reads the export's
// own makefile and no other.
func (e *Export) Write(dir string) (command []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for name, content := range e.Files {
		if err := writeExported(root, name, content); err != nil {
			return nil, err
		}
	}
	return append(e.buildCommand(), dir), nil
}

// writeExported renames a new file into place, so that it never writes through a link.
func writeExported(root *os.Root, name string, content []byte) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if bytes.HasPrefix(content, []byte(elf.ELFMAG)) {
		mode = 0o777
	}
	temporary := filepath.Join(filepath.Dir(name), ".attune-"+rand.Text())
	err := root.WriteFile(temporary, content, mode)
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // It may never have been made.
	}
	return err
}
