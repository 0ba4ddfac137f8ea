package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/gofrs/flock"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/overtime"
	"github.com/attune/attune/internal/paths"
)

// This file finds out whether a command starts make, however deep within scripts. If it does, the
// command is checked once in a run (see makecheck.go). If it then writes files that all points
// share, such as objects, the evaluators of the run take turns at it.

// A makeUse is what an evaluator knows of the use of make by one of its commands.
type makeUse int

const (
	makeUnknown makeUse = iota
	// makeHarmless is that of a command that starts no make, or that writes no shared file.
	makeHarmless
	makeSharesFiles
)

// A step is the build command or the run command.
type step struct {
	// key is its name among the settings.
	key     string
	command []string
	use     *makeUse
	// probe does the step for any point, with more variables in its environment. It returns a
	// hash of the program, if the problem says which files that is.
	probe func(values map[string]core.Value, env []string) (program string, err error)
}

// doStep calls do, which does the step for a point with more variables in its environment. It may
// call it twice, and then only the second call counts.
func (e *evaluator) doStep(
	ctx context.Context, s step, values map[string]core.Value, do func(env []string) error,
) error {
	// An evaluator that no host has opened may lack a scratch folder for the marks and the lock.
	if *s.use == makeUnknown && e.setup.Scratch != "" && len(e.paramsOf(s.command)) > 0 {
		usesMake, err := e.lookForMake(ctx, do)
		if !usesMake {
			if err == nil {
				*s.use = makeHarmless
			}
			return err
		}
		if err := e.checkOnce(ctx, s, values); err != nil {
			return err
		}
	}
	if *s.use != makeSharesFiles {
		return do(nil)
	}
	unlock, err := e.lockMake(ctx, (*flock.Flock).TryLock)
	if err != nil {
		return err
	}
	defer unlock()
	return do(nil)
}

// paramsOf returns the parameters that a command is given.
func (e *evaluator) paramsOf(command []string) []core.Param {
	isLeftOut := func(p core.Param) bool { return !mentions(command, p.Name) }
	return slices.DeleteFunc(slices.Clone(e.placeholderSpace().Params), isLeftOut)
}

// lookForMake calls do with MAKEFILES set to a makefile that leaves a mark when make reads it.
func (e *evaluator) lookForMake(ctx context.Context, do func(env []string) error) (found bool, err error) {
	unlock, err := e.lockMake(ctx, (*flock.Flock).TryRLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	mark := filepath.Join(e.setup.Scratch, fmt.Sprint("make-started-", os.Getpid()))
	makefile := mark + ".mk"
	// Makefiles find their own folder through MAKEFILE_LIST, so this one takes itself off it.
	text := fmt.Sprintf("$(shell : > %s)\nMAKEFILE_LIST :=\n", shellescape.Quote(mark))
	if err := os.WriteFile(makefile, []byte(text), 0o666); err != nil {
		return false, err
	}
	err = do([]string{"MAKEFILES=" + makefile + " " + os.Getenv("MAKEFILES")})
	found = os.Remove(mark) == nil
	return found, err
}

// checkOnce checks a step unless another evaluator of the run has. Empty files in the scratch
// folder tell them what is known.
func (e *evaluator) checkOnce(ctx context.Context, s step, values map[string]core.Value) error {
	unlock, err := e.lockMake(ctx, (*flock.Flock).TryLock)
	if err != nil {
		return err
	}
	defer unlock()
	begun := filepath.Join(e.setup.Scratch, "make-check-begun-"+s.key)
	harmless := filepath.Join(e.setup.Scratch, "make-harmless-"+s.key)
	if !paths.IsFile(begun) {
		if err := os.WriteFile(begun, nil, 0o666); err != nil {
			return err
		}
		sharesFiles, err := e.checkMake(s, values)
		if err != nil {
			return errors.Join(err, os.Remove(begun))
		}
		if !sharesFiles {
			if err := os.WriteFile(harmless, nil, 0o666); err != nil {
				return err
			}
		}
	}
	*s.use = makeSharesFiles
	if paths.IsFile(harmless) {
		*s.use = makeHarmless
	}
	return overtime.Ask(e.setup.Timeout)
}

// lockMake takes the lock that the evaluators of a run share. The wait is no part of the trial's time.
func (e *evaluator) lockMake(ctx context.Context, try func(*flock.Flock) (bool, error)) (unlock func(), err error) {
	const poll = 20 * time.Millisecond
	scratch := cmp.Or(os.Getenv(overtime.ScratchEnv), e.setup.Scratch)
	lock := flock.New(filepath.Join(scratch, "make.lock"))
	for {
		held, err := try(lock)
		if err != nil {
			return nil, err
		}
		if held {
			return func() { _ = lock.Close() }, nil // The lock ends with the process in any case.
		}
		if err := overtime.Ask(e.setup.Timeout + poll); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(poll):
		}
	}
}
