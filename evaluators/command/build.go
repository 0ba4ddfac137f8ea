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

// An artifact is a point whose program is on disk.
type artifact struct {
	values map[string]core.Value
	// program is what {program} stands for.
	program string
	// files covers what the build wrote, and is empty if that is not known.
	files string
}

// inPlace reports whether each build overwrites the last.
func (e *evaluator) inPlace() bool {
	return e.settings.Build != nil && (!mentions(e.settings.Build, programName) || e.Outputs != nil)
}

// outputs returns the files that a build in place writes, as far as is known.
func (e *evaluator) outputs() []string {
	i := slices.Index(e.settings.Build, "-o")
	if e.Outputs == nil && e.inPlace() && i >= 0 && i+1 < len(e.settings.Build) {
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

func (e *evaluator) build(ctx context.Context, values map[string]core.Value) (b artifact, err error) {
	s := step{key: "build", command: e.settings.Build, use: &e.makeInBuild}
	s.probe = func(values map[string]core.Value, env []string) (string, error) {
		b, err := e.runBuild(ctx, values, env)
		return b.files, err
	}
	err = e.doStep(ctx, s, values, func(env []string) (err error) {
		if env == nil && e.inPlace() && !e.rebuilds {
			b, err = e.buildOrDetectStale(ctx, values)
		} else {
			b, err = e.runBuild(ctx, values, env)
		}
		return err
	})
	return b, err
}

// runBuild adds env to the build's environment.
func (e *evaluator) runBuild(ctx context.Context, values map[string]core.Value, env []string) (artifact, error) {
	if e.folder != nil {
		e.folder.lastBuilder = e
	}
	for len(e.builds) == keptBuilds || len(e.builds) > 0 && e.inPlace() {
		if err := os.RemoveAll(filepath.Dir(e.builds[0].program)); err != nil {
			return artifact{}, err
		}
		e.builds = e.builds[1:]
	}
	// All folders' names have one length, in case a program holds its own path.
	e.made++
	dir := filepath.Join(e.setup.Scratch, fmt.Sprintf("build-%08d-%010d", os.Getpid(), e.made))
	b := artifact{values: values, program: filepath.Join(dir, programName)}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return b, err
	}
	run, err := e.execute(ctx, e.expand(e.settings.Build, values, b.program), env)
	if err != nil {
		return b, err
	}
	failure := e.limitFailure(run)
	if failure == nil && run.status != "" {
		failure = run.fail(core.CauseBuild, "the build ended with %s", run.status)
	}
	if failure == nil {
		b.files, err = e.hashFiles(values, dir)
		if errors.Is(err, fs.ErrNotExist) {
			failure = run.fail(core.CauseBuild, "the build did not write its output: %v", err)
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

// code covers what a build wrote and how it is run. It is zero if equal programs cannot be told.
func (e *evaluator) code(b artifact) core.Hash {
	if b.files == "" || !e.Reproducible {
		return core.Hash{}
	}
	return core.HashOf(append(e.expand(e.Run, b.values, programName), b.files)...)
}

// hashFiles covers what the build wrote. It gives no hash if the build's files are not known.
func (e *evaluator) hashFiles(values map[string]core.Value, dir string) (files string, err error) {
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
		return "", err
	} else if len(contents) == 0 && mentions(e.settings.Build, programName) {
		return "", fmt.Errorf("{program}: %w", fs.ErrNotExist)
	}
	for _, output := range e.expand(e.outputs(), values, "") {
		if err := filepath.WalkDir(e.path(output), add); err != nil {
			return "", err
		}
	}
	if len(contents) == 0 {
		return "", nil
	}
	return fmt.Sprint(contents), nil
}
