package core

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Write puts the files in dir, and nowhere else whatever their names. It
// returns the command that builds them.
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
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return nil, err
		}
		if err := root.WriteFile(name, content, 0o666); err != nil {
			return nil, err
		}
	}
	return append(slices.Clone(e.Command), dir), nil
}
