package llvm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/attune/attune/evaluators/llvm/internal/object"
)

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
	restorer *exec.Cmd
	list     io.WriteCloser
}

const (
	spareSuffix   = ".attune-spare"
	restoreScript = `list=$(cat)
printf '%s\n' "$list" | while IFS= read -r object; do
  if [ -f "$object$0" ]; then mv -f "$object$0" "$object" || exit; fi
done`
)

// placeLinks links to some objects, and to the baselines of the other sources.
func placeLinks(p *program, objects map[*source]string, scratch string) (l *objectLinks, err error) {
	l = &objectLinks{restorer: exec.Command("sh", "-c", restoreScript, spareSuffix)}
	l.restorer.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if l.list, err = l.restorer.StdinPipe(); err != nil {
		return nil, err
	}
	if err := l.restorer.Start(); err != nil {
		return nil, err
	}
	if err := l.placeAll(p, objects, scratch); err != nil {
		_ = l.remove() // The first error says more.
		return nil, err
	}
	return l, nil
}

func (l *objectLinks) placeAll(p *program, objects map[*source]string, scratch string) (err error) {
	if l.scratch, err = os.Open(scratch); err != nil {
		return err
	}
	if l.folder, err = os.MkdirTemp(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), l.scratch.Fd()), "attune-check-"); err != nil {
		return err
	}
	for _, s := range p.Sources {
		for _, path := range s.Outputs {
			if filepath.Ext(path) != ".o" && filepath.Ext(path) != ".obj" {
				return wrong("check", "cannot test %s, whose command makes %s and no object; leave it out with sources", s.Name, path)
			}
			if err := l.place(path, cmp.Or(objects[s], s.Object), s.Object); err != nil {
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

// check finds the objects that the test has built for itself.
func (l *objectLinks) check(p *program, objects map[*source]string) error {
	for _, s := range p.Sources {
		// attune cc has the compiler itself make a baseline, so only winners are compared.
		winner, _ := os.ReadFile(objects[s])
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
	return errors.Join(l.list.Close(), l.restorer.Wait(), os.RemoveAll(l.folder), l.scratch.Close())
}
