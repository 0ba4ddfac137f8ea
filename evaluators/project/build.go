package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

const (
	// shownOutput is how many bytes of a build's output an error keeps.
	shownOutput = 2000
	// checkTimeouts is the time that the user's check gets, in timeouts.
	checkTimeouts = 20
	// outputDelay ends the wait for a server that a build leaves behind.
	outputDelay = time.Second
)

// A builder runs the project's own commands.
type builder struct {
	setup    core.Setup
	settings settings
}

// A build is one run of the project's.
type build struct {
	entries []record.Entry
	// failure is nil if the command succeeded.
	failure *core.Failure
	took    time.Duration
}

func (b builder) imagePath() string {
	return filepath.Clean(paths.Within(b.setup.Dir, b.settings.Image))
}

// environment has attune cc use a winners file. A compiler cache must neither answer for it, nor
// keep what is under test.
func environment(winnersFile string) []string {
	return []string{winners.Variable + "=" + winnersFile, "CCACHE_DISABLE=1", pathWithSelf()}
}

// pathWithSelf lets a build find this attune, if it finds no other.
func pathWithSelf() string {
	path := "PATH=" + os.Getenv("PATH")
	if self, err := os.Executable(); err == nil {
		path += string(filepath.ListSeparator) + filepath.Dir(self)
	}
	return path
}

// build runs the project's, and records it.
func (b builder) build(ctx context.Context, request record.Request, env []string) (*build, error) {
	folder, err := record.Begin(b.setup.Scratch, request)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	command := proc.Command{Args: b.settings.Build, Env: append(slices.Clone(env), record.Variable+"="+folder)}
	failure, err := b.run(ctx, "build", command)
	if err != nil {
		return nil, err
	}
	entries, err := record.Entries(folder)
	return &build{entries, failure, time.Since(started)}, err
}

// check runs the user's.
func (b builder) check(ctx context.Context, env []string) error {
	command := proc.Command{Args: b.settings.Check, Env: env, Timeout: checkTimeouts * b.setup.Timeout}
	failure, err := b.run(ctx, "check", command)
	if failure != nil {
		failure.Cause = core.CauseOutput
		return failure
	}
	return err
}

// run runs the command of a key. The failure is that of a command which started and did not succeed.
func (b builder) run(ctx context.Context, key string, command proc.Command) (*core.Failure, error) {
	output := &proc.Tail{Size: shownOutput}
	command.Dir = b.setup.Dir
	command.Stdout = output
	command.Stderr = output
	command.OutputDelay = outputDelay
	result, err := command.Run(ctx)
	message := fmt.Sprintf("the %s ended with %v", key, result.State)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case result.TimedOut:
		message = fmt.Sprintf("the %s did not end in %v", key, command.Timeout)
	case result.State == nil:
		return nil, setting.Errorf(key, "cannot start: %v", err)
	case result.State.Success():
		return nil, nil
	}
	return &core.Failure{Cause: core.CauseBuild, Message: message, Output: output.String()}, nil
}

// compiles reports whether any source has come through attune cc.
func (b *build) compiles() bool {
	return slices.ContainsFunc(b.entries, func(entry record.Entry) bool { return entry.Command.Sources() != nil })
}

// linkOf returns the entry of the link with an output, or nil.
func (b *build) linkOf(output string) *record.Entry {
	for i, entry := range b.entries {
		if entry.Source == "" && entry.Output == output {
			return &b.entries[i]
		}
	}
	return nil
}

// A linked is the image that a build has made, or would have made if it fitted.
type linked struct {
	*object.File
	// symbols is the path of a file with the same code that is not stripped, if there is one.
	symbols string
	// overflows is as in [record.Entry].
	overflows map[string]int64
}

// imageOf returns a failure if a build has made none. link is the output of the image's link, or "".
func (b builder) imageOf(built *build, link string) (*linked, error) {
	image := &linked{symbols: b.imagePath()}
	path := b.imagePath()
	if entry := built.linkOf(link); entry != nil {
		image.symbols = entry.Copy
		image.overflows = entry.Overflows
	}
	if image.overflows != nil {
		path = image.symbols
	} else if built.failure != nil {
		return nil, built.failure
	}
	var err error
	image.File, err = object.Read(path)
	if err != nil {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: "the build made no image: " + err.Error()}
	}
	return image, nil
}

// outdate makes the next build make some files again.
func outdate(outputs []string) error {
	for _, path := range outputs {
		if err := cproject.Outdate(path); err != nil {
			return err
		}
	}
	return nil
}

// buildAside builds something other than the baseline, calls use, and then leaves nothing that a
// later build would take for its own work.
func (b builder) buildAside(
	ctx context.Context, r *recording, request record.Request, winnersFile string,
	use func(built *build, env []string) error,
) (err error) {
	rollback, err := cproject.NewRollback(b.setup.Scratch)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, rollback.Close(), b.restoreImage(r)) }()
	for _, output := range r.Outputs {
		if err := errors.Join(rollback.Outdate(output), cproject.Outdate(output)); err != nil {
			return err
		}
	}
	env := append(environment(winnersFile), winners.CheckVariable+"="+rollback.Folder)
	request.Link = r.linkOutput()
	built, err := b.build(ctx, request, env)
	if err != nil {
		return err
	}
	return use(built, env)
}

// restoreImage puts the baseline's image back, or removes the image if the baseline has none.
func (b builder) restoreImage(r *recording) error {
	if r.Overflows != nil {
		if err := os.Remove(b.imagePath()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	content, err := os.ReadFile(r.Image)
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(b.imagePath())
	if err != nil {
		return nil // The build has failed, and left no image to be mistaken.
	}
	if err := object.Replace(path, content); err != nil {
		return err
	}
	return errors.Join(os.Chmod(path, r.Mode), cproject.Outdate(path))
}
