package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
)

// keptBuilds is enough for the finalists of a race and the baseline.
const keptBuilds = 8

// A built is a point whose program is on disk.
type built struct {
	values map[string]core.Value
	// program is what {program} stands for.
	program string
	code    core.Hash
}

// inPlace reports whether each build overwrites the last.
func (e *evaluator) inPlace() bool {
	return e.settings.Build != nil && (!mentions(e.settings.Build, programName) || e.Outputs != nil)
}

// outputs returns the files that a build in place writes, as far as is known.
func (e *evaluator) outputs() []string {
	if i := slices.Index(e.settings.Build, "-o"); e.Outputs == nil && e.inPlace() && i >= 0 && i+1 < len(e.settings.Build) {
		return e.settings.Build[i+1 : i+2]
	}
	return e.Outputs
}

// program builds a point unless it is still on disk.
func (e *evaluator) program(ctx context.Context, values map[string]core.Value) (string, error) {
	if e.settings.Build == nil {
		return "", nil
	}
	for _, b := range slices.Backward(e.builds) {
		if maps.Equal(b.values, values) && (e.folder == nil || e.folder.lastBuilder == e) {
			return b.program, nil
		}
	}
	b, err := e.build(ctx, values)
	return b.program, err
}

func (e *evaluator) build(ctx context.Context, values map[string]core.Value) (built, error) {
	if e.inPlace() && !e.rebuilds {
		return e.buildWithProof(ctx, values)
	}
	return e.runBuild(ctx, e.settings.Build, values)
}

func (e *evaluator) runBuild(ctx context.Context, command []string, values map[string]core.Value) (built, error) {
	if e.folder != nil {
		e.folder.lastBuilder = e
	}
	for len(e.builds) == keptBuilds || len(e.builds) > 0 && e.inPlace() {
		if err := os.RemoveAll(filepath.Dir(e.builds[0].program)); err != nil {
			return built{}, err
		}
		e.builds = e.builds[1:]
	}
	// All folders' names have one length, in case a program holds its own path.
	e.made++
	dir := filepath.Join(e.setup.Scratch, fmt.Sprintf("build-%08d-%010d", os.Getpid(), e.made))
	b := built{values: values, program: filepath.Join(dir, programName)}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return b, err
	}
	ended, err := e.execute(ctx, e.expand(command, values, b.program))
	if err != nil {
		return b, err
	}
	failure := e.limit(ended)
	if failure == nil && ended.status != "" {
		failure = ended.fail(core.CauseBuild, "the build ended with %s", ended.status)
	}
	if failure == nil {
		if b.code, err = e.hashCode(values, dir); errors.Is(err, fs.ErrNotExist) {
			failure = ended.fail(core.CauseBuild, "the build did not write its output: %v", err)
		}
	}
	if failure != nil {
		failure.Command = e.reproduce(values, e.settings.Build)
		_ = os.RemoveAll(dir) // The host removes it at the end in any case.
		return b, failure
	}
	e.builds = append(e.builds, b)
	return b, err
}

// hashCode covers what the build wrote and how it is run. It gives no hash if
// the build's files are not known.
func (e *evaluator) hashCode(values map[string]core.Value, dir string) (code core.Hash, err error) {
	var contents []core.Hash
	add := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		contents = append(contents, core.HashOf(bytes.ReplaceAll(content, []byte(dir), nil)))
		return err
	}
	if err := filepath.WalkDir(dir, add); err != nil {
		return code, err
	} else if len(contents) == 0 && mentions(e.settings.Build, programName) {
		return code, fmt.Errorf("{program}: %w", fs.ErrNotExist)
	}
	for _, output := range e.expand(e.outputs(), values, "") {
		if err := filepath.WalkDir(e.path(output), add); err != nil {
			return code, err
		}
	}
	if len(contents) == 0 || !e.Reproducible {
		return code, nil
	}
	return core.HashOf(append(e.expand(e.Run, values, programName), fmt.Sprint(contents))...), nil
}
