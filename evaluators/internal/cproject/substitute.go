package cproject

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/proc"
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
// Two things keep a later build from using what was under test, however this process ends:
//
//   - A process of its own waits for that end, and then puts the baselines back, dated so long
//     ago that any build makes them again and links them.
//   - The links lead through a file descriptor of this process. If the other is killed too, they
//     lead nowhere, and a build takes the objects for missing.
type objectLinks struct {
	// folder holds the objects, and lies within scratch.
	folder  string
	scratch *os.File
	// restorer reads the paths of the objects from list, and acts once that is closed.
	restorer *proc.Process
	list     *os.File
}

const (
	spareSuffix   = ".attune-spare"
	restoreScript = `list=$(cat)
printf '%s\n' "$list" | while IFS= read -r object; do
  if [ -f "$object$0" ]; then mv -f "$object$0" "$object" || exit; fi
done`
)

// placeLinks puts a link to each substitute in the build folder.
func placeLinks(substitutes []Substitute, scratch string) (*objectLinks, error) {
	l := &objectLinks{}
	if err := l.startRestorer(); err != nil {
		return nil, err
	}
	if err := l.placeAll(substitutes, scratch); err != nil {
		_ = l.remove() // The first error says more.
		return nil, err
	}
	return l, nil
}

func (l *objectLinks) startRestorer() error {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer readEnd.Close()
	restorer := proc.Command{
		Args:      []string{"sh", "-c", restoreScript, spareSuffix},
		Stdin:     readEnd,
		Isolation: proc.NewSession,
	}
	// No context may end it, since its work begins when the test is cut short.
	l.restorer, err = restorer.Start(context.Background())
	if err != nil {
		return errors.Join(err, writeEnd.Close())
	}
	l.list = writeEnd
	return nil
}

func (l *objectLinks) placeAll(substitutes []Substitute, scratch string) (err error) {
	l.scratch, err = os.Open(scratch)
	if err != nil {
		return err
	}
	l.folder, err = os.MkdirTemp(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), l.scratch.Fd()), "attune-check-")
	if err != nil {
		return err
	}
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
	spare, err := os.ReadFile(baseline)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(tested)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := object.Replace(path+spareSuffix, spare); err != nil {
		return err
	}
	if err := os.Chtimes(path+spareSuffix, time.Time{}, time.Unix(1, 0)); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(l.list, path); err != nil {
		return err
	}
	return object.Link(path, content, l.folder)
}

var errRebuilt = errors.New("did not test attune's")

// checkIntact returns an error if the test has built any of the objects for itself.
func (l *objectLinks) checkIntact(substitutes []Substitute) error {
	for _, s := range substitutes {
		// attune cc has the compiler itself make a baseline, so only winners are compared.
		winner, _ := os.ReadFile(s.Tested)
		for _, path := range s.Outputs {
			content, _ := os.ReadFile(path) // One that is gone is no link either.
			if !object.IsLinked(path, l.folder) || winner != nil && !bytes.Equal(content, winner) {
				return fmt.Errorf("it made its own %s, and so %w. Have the build compile through 'attune cc', "+
					"as with -DCMAKE_C_COMPILER_LAUNCHER='attune;cc'", path, errRebuilt)
			}
		}
	}
	return nil
}

func (l *objectLinks) remove() error {
	closeErr := l.list.Close()
	_, err := l.restorer.Wait()
	return errors.Join(closeErr, err, os.RemoveAll(l.folder), l.scratch.Close())
}
