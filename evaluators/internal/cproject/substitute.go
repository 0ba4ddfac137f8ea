package cproject

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/setting"
)

// A Substitute is the object that a project's test is to link for one source.
type Substitute struct {
	// Source is its name, for people.
	Source string
	// Outputs are the objects that the project's own build makes of it.
	Outputs []string
	// Baseline and Tested are object files. If Tested is empty, the baseline is tested.
	Baseline, Tested string
}

// objectLinks stand in a project's build folder, in place of its objects, while its check runs.
// Afterwards the baselines are put back.
type objectLinks struct{ *Rollback }

// placeLinks puts a link to each substitute in the build folder.
func placeLinks(substitutes []Substitute, scratch string) (*objectLinks, error) {
	rollback, err := NewRollback(scratch)
	if err != nil {
		return nil, err
	}
	l := &objectLinks{rollback}
	if err := l.placeAll(substitutes); err != nil {
		_ = l.Close() // The first error says more.
		return nil, err
	}
	return l, nil
}

func (l *objectLinks) placeAll(substitutes []Substitute) error {
	for _, s := range substitutes {
		for _, path := range s.Outputs {
			if filepath.Ext(path) != ".o" && filepath.Ext(path) != ".obj" {
				return setting.Errorf("check",
					"cannot test %s, whose command makes %s and no object; leave it out with sources", s.Source, path)
			}
			if err := l.place(path, cmp.Or(s.Tested, s.Baseline), s.Baseline); err != nil {
				return err
			}
		}
	}
	return nil
}

// place takes the files of the object to test, and of the baseline.
func (l *objectLinks) place(path, tested, baseline string) error {
	content, err := os.ReadFile(tested)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := l.Restore(path, baseline); err != nil {
		return err
	}
	return object.Link(path, content, l.Folder)
}

var errRebuilt = errors.New("did not test attune's")

// checkIntact returns an error if the test has built any of the objects for itself.
func (l *objectLinks) checkIntact(substitutes []Substitute) error {
	for _, s := range substitutes {
		// attune cc has the compiler itself make a baseline, so only winners are compared.
		winner, _ := os.ReadFile(s.Tested)
		for _, path := range s.Outputs {
			content, _ := os.ReadFile(path) // One that is gone is no link either.
			if !object.IsLinked(path, l.Folder) || winner != nil && !bytes.Equal(content, winner) {
				return fmt.Errorf("it made its own %s, and so %w. Have the build compile through 'attune cc', "+
					"as with -DCMAKE_C_COMPILER_LAUNCHER='attune;cc'", path, errRebuilt)
			}
		}
	}
	return nil
}
