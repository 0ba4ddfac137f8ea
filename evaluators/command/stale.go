package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// A build tool goes by the times of files, and not by its arguments, so `make N={n}` builds the
// first point and finds all others up to date. This file catches a build that writes nothing for
// any point, whatever its tool. makecheck.go goes further for make, which can be forced to rebuild.

// maxProbes is how many points may be looked at in search of one that changes something.
const maxProbes = 64

var buildTool = regexp.MustCompile(`\b(g?make|ninja|cmake)\b`)

// A snapshot describes the files that a build is to write. It is empty if they are not known.
type snapshot struct {
	// written changes whenever one is written, and contents only if it then differs.
	written, contents string
}

// buildOrDetectStale builds in place, and looks out for a build that ignores its parameters.
func (e *evaluator) buildOrDetectStale(ctx context.Context, values map[string]core.Value) (artifact, error) {
	command := e.expand(e.settings.Build, values, "")
	if len(e.builds) == 0 || e.folder.lastBuilder != e {
		return e.runBuild(ctx, values, nil)
	}
	if slices.Equal(command, e.expand(e.settings.Build, e.builds[0].values, "")) {
		return e.runBuild(ctx, values, nil)
	}
	before := e.snapshot(e.builds[0].values)
	b, err := e.runBuild(ctx, values, nil)
	if err != nil {
		return b, err
	}
	after := e.snapshot(values)
	if after.written == "" || after != before {
		e.rebuilds = true
		return b, nil
	}
	if err := e.findPointThatRebuilds(ctx, values, after); err != nil {
		return b, err
	}
	e.rebuilds = true
	return e.runBuild(ctx, values, nil)
}

// findPointThatRebuilds returns an error if no point makes the build write anything.
func (e *evaluator) findPointThatRebuilds(ctx context.Context, values map[string]core.Value, unchanged snapshot) error {
	space, err := core.NewSpace(e.placeholderSpace())
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	tried := map[string]bool{}
	start := time.Now()
	for range maxProbes {
		other := space.Sample(random).Params
		command := shellescape.QuoteCommand(e.expand(e.settings.Build, other, ""))
		if tried[command] {
			continue
		}
		tried[command] = true
		_, err := e.runBuild(ctx, other, nil)
		if _, failed := errors.AsType[*core.Failure](err); err != nil && !failed {
			return err
		}
		if e.snapshot(values).written != unchanged.written {
			return nil
		}
		if time.Since(start) > e.setup.Timeout/4 {
			break
		}
	}
	return e.neverRebuilds(values, "writes nothing, and neither does the build of any other point that was tried")
}

func (e *evaluator) neverRebuilds(values map[string]core.Value, evidence string) error {
	return setting.Errorf("build", "does not rebuild when a parameter changes, so every point would be the same program: "+
		"%s %s. A tool such as make finds its files up to date whatever its arguments are; "+
		"force it to rebuild, as with make -B, or clean first",
		shellescape.QuoteCommand(e.expand(e.settings.Build, values, "")), evidence)
}

// snapshot looks at the build's outputs, or else at the program that is run. If neither is known
// and the build uses a build tool, it looks at the times of all files that the tool may write.
func (e *evaluator) snapshot(values map[string]core.Value) snapshot {
	outputs := e.expand(e.outputs(), values, "")
	if program := e.expand(e.Run, values, "")[0]; outputs == nil && e.isBuilt(e.path(program)) {
		outputs = []string{program}
	}
	if outputs != nil {
		files, _ := paths.Expand(e.setup.Dir, outputs)
		contents, _ := paths.Hash(files)
		return snapshot{written: e.times(outputs), contents: string(contents)}
	}
	// A run that is given the build's parameters may pick among programs that are all up to date.
	picks := slices.ContainsFunc(e.paramNames(), func(name string) bool {
		return mentions(e.settings.Build, name) && mentions(e.Run, name)
	})
	if picks || !e.usesBuildTool() {
		return snapshot{}
	}
	return snapshot{written: e.times(e.watchedPaths())}
}

// watchedPaths returns the problem's folder, and each word of the commands that may name another.
func (e *evaluator) watchedPaths() []string {
	watchedPaths := []string{e.setup.Dir}
	for _, word := range slices.Concat(e.settings.Build, e.Run) {
		for _, name := range strings.Fields(word) {
			if strings.Trim(name, "/") != "" {
				watchedPaths = append(watchedPaths, strings.TrimPrefix(name, "-C"))
			}
		}
	}
	return watchedPaths
}

// usesBuildTool reports whether the build, or a script that it names, has the name of one.
func (e *evaluator) usesBuildTool() bool {
	return slices.ContainsFunc(e.settings.Build, func(word string) bool {
		if buildTool.MatchString(word) {
			return true
		}
		info, err := os.Stat(e.path(word))
		if err != nil || !info.Mode().IsRegular() || info.Size() > 64<<10 {
			return false
		}
		script, _ := os.ReadFile(e.path(word))
		return buildTool.Match(script)
	})
}

// times covers when the files at or below some paths were written. It is empty if there are none.
func (e *evaluator) times(names []string) string {
	fileStamps := e.fileStamps(names)
	if len(fileStamps) == 0 {
		return ""
	}
	return core.HashOf(fmt.Sprint(fileStamps)).String()
}

// fileStamps returns the size and time of each file at or below some paths. It leaves out stores and
// the scratch folder, which change all the time.
func (e *evaluator) fileStamps(names []string) map[string]string {
	fileStamps := map[string]string{}
	scratch, _ := filepath.EvalSymlinks(e.setup.Scratch) // If it is gone, it has no files to leave out.
	for _, name := range names {
		root, err := filepath.EvalSymlinks(e.path(name))
		if err != nil {
			continue
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && path == scratch && path != root {
				return fs.SkipDir
			}
			if err != nil || entry.IsDir() || strings.HasSuffix(strings.TrimSuffix(path, "-journal"), ".db") {
				return nil
			}
			if info, err := entry.Info(); err == nil {
				fileStamps[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return fileStamps
}
