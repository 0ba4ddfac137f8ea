package cproject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/proc"
)

// A Rollback keeps a later build from using what was under test, however this process ends:
//
//   - A process of its own waits for that end. It then dates each output so long ago that any
//     build makes it again, and puts back the spare copy of those that have one.
//   - An object under test is only a link, which leads through a file descriptor of this process.
//     If the other is killed too, it leads nowhere, and a build takes the object for missing.
type Rollback struct {
	// Folder is where the links are to lead.
	Folder  string
	scratch *os.File
	// restorer reads the paths of the outputs from list, and acts once that is closed.
	restorer *proc.Process
	list     *os.File
}

const (
	spareSuffix   = ".attune-spare"
	restoreScript = `list=$(cat)
printf '%s\n' "$list" | while IFS= read -r output; do
  if [ -f "$output$0" ]; then mv -f "$output$0" "$output" || exit
  elif [ -L "$output" ]; then case $(readlink "$output") in "$1"/*) rm -f "$output" || exit;; esac
  fi
  if [ -f "$output" ]; then touch -d @1 "$output" || exit; fi
done`
)

// NewRollback starts one, whose Folder lies within scratch. The caller must close it.
func NewRollback(scratch string) (r *Rollback, err error) {
	r = &Rollback{}
	r.scratch, err = os.Open(scratch)
	if err != nil {
		return nil, err
	}
	r.Folder, err = os.MkdirTemp(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), r.scratch.Fd()), "attune-check-")
	if err == nil {
		err = r.startRestorer()
	}
	if err != nil {
		return nil, errors.Join(err, r.scratch.Close())
	}
	return r, nil
}

func (r *Rollback) startRestorer() error {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer readEnd.Close()
	restorer := proc.Command{
		Args:      []string{"sh", "-c", restoreScript, spareSuffix, r.Folder},
		Stdin:     readEnd,
		Isolation: proc.NewSession,
	}
	// No context may end it, since its work begins when the test is cut short.
	r.restorer, err = restorer.Start(context.Background())
	if err != nil {
		return errors.Join(err, writeEnd.Close())
	}
	r.list = writeEnd
	return nil
}

// Outdate has an output made again by the next build after this one.
func (r *Rollback) Outdate(output string) error {
	_, err := fmt.Fprintln(r.list, output)
	return err
}

// Restore is [Rollback.Outdate], and also has a copy of the file original put in the output's place.
func (r *Rollback) Restore(output, original string) error {
	content, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	if err := r.Outdate(output); err != nil {
		return err
	}
	if err := object.Replace(output+spareSuffix, content); err != nil {
		return err
	}
	info, err := os.Stat(original)
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(output+spareSuffix, info.Mode()), Outdate(output+spareSuffix))
}

// Close does the rollback now.
func (r *Rollback) Close() error {
	closeErr := r.list.Close()
	_, err := r.restorer.Wait()
	return errors.Join(closeErr, err, os.RemoveAll(r.Folder), r.scratch.Close())
}

// Outdate dates a file so long ago that any build makes it again. It does nothing if there is none.
func Outdate(path string) error {
	if !paths.IsFile(path) {
		return nil
	}
	return os.Chtimes(path, time.Time{}, time.Unix(1, 0))
}
