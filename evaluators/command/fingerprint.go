package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// likelySources are what a build may read without naming it.
var likelySources = []string{"*.[ch]", "*.[ch]pp", "*.cc", "*.cu", "[Mm]akefile"}

// fingerprint covers the settings, the programs and every file that is named.
func (e *evaluator) fingerprint(files []string) (core.Hash, error) {
	settings, err := json.Marshal([]any{e.settings, e.setup.Space.Constants, e.setup.Needs})
	if err != nil {
		return core.Hash{}, err
	}
	contents, err := paths.Hash(files)
	return core.HashOf(settings, contents), err
}

// recipe is the fingerprint without the contents of the files that travel, which the host
// watches. A file that a command names may turn out to be one that it writes, such as a log.
func (e *evaluator) recipe(versions map[string]string) (core.Hash, error) {
	listed, _ := paths.Expand(e.setup.Dir, e.Inputs) // A mistake in them has been reported.
	for i, path := range listed {
		listed[i] = strings.TrimPrefix(path, e.setup.Dir)
	}
	var simulation core.Hash
	if e.simulator != nil {
		simulation = e.simulator.Fingerprint()
	}
	all, err := json.Marshal([]any{e.settings, e.setup.Space.Constants, e.setup.Needs, versions, listed, simulation})
	return core.HashOf(all), err
}

// divide tells the files that travel to a worker from the programs that it must have itself:
// those outside the problem's folder.
func (e *evaluator) divide(files []string) (travel []string, versions map[string]string, err error) {
	versions = map[string]string{"the evaluator": "command"}
	for _, path := range files {
		_, notProgram := exec.LookPath(path)
		if relative, _ := filepath.Rel(e.setup.Dir, path); notProgram != nil || filepath.IsLocal(relative) || e.namesRelatively(relative) {
			travel = append(travel, path)
			continue
		}
		hash, err := paths.Hash([]string{path})
		if err != nil {
			return nil, nil, err
		}
		versions["the program "+filepath.Base(path)] = fmt.Sprintf("a file with the hash %.6x", hash)
	}
	listed, _ := paths.Expand(e.setup.Dir, e.Inputs) // The files include these, but for empty ones.
	if travel = append(travel, slices.DeleteFunc(listed, func(path string) bool { return slices.Contains(files, path) })...); e.simulator != nil {
		travel = append(travel, e.simulator.Paths()...)
	}
	if e.Stdin != "" {
		travel = append(travel, e.Stdin)
	}
	return travel, versions, nil
}

func (e *evaluator) namesRelatively(relative string) bool {
	return slices.ContainsFunc(slices.Concat(e.settings.Build, e.Run, e.Inputs), func(word string) bool { return strings.Contains(word, relative) })
}

func (e *evaluator) inputs() (files []string, err error) {
	for i, command := range [][]string{e.settings.Build, e.Run, e.settings.Estimate} {
		if command == nil {
			continue
		}
		program, err := e.find(command[0])
		if toBeBuilt := i == 1 && (e.settings.Build != nil || e.Model != ""); err != nil && !toBeBuilt && !placeholder.MatchString(command[0]) {
			return nil, fmt.Errorf("cannot run %s: %w; install it, or name a program of the problem's folder as ./NAME and make it executable", command[0], err)
		}
		files = append(files, program)
		// A script or a flag can hold a file's name, and so can a parameter.
		for _, word := range slices.Concat(command, e.valueNames()) {
			for _, name := range append(strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(" \n=;'\"<", r) }), word) {
				if pattern := placeholder.ReplaceAllString(name, "*"); pattern != name && (strings.ContainsAny(pattern, "./") || i == 1 && e.Model != "" && name == command[0] && !mentions(command, programName)) {
					files = append(files, paths.Glob(e.setup.Dir, pattern)...)
				}
				files = append(files, e.path(name))
			}
		}
	}
	listed, err := e.listedInputs()
	files = slices.DeleteFunc(append(files, listed...), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || info.Size() == 0 || e.isBuilt(path)
	})
	slices.Sort(files)
	return slices.Compact(files), err
}

// isBuilt reports whether a file is the build's work. Where its outputs are not
// known, a program of the problem's folder that is no script is taken for one.
func (e *evaluator) isBuilt(path string) bool {
	if e.inPlace() && e.outputs() == nil && !filepath.IsAbs(e.Run[0]) && e.Run[0] != e.settings.Build[0] && path == e.path(e.Run[0]) {
		content, err := os.ReadFile(path)
		return err == nil && !bytes.HasPrefix(content, []byte("#!"))
	}
	return slices.ContainsFunc(e.outputs(), func(output string) bool {
		return slices.Contains(paths.Glob(e.setup.Dir, placeholder.ReplaceAllString(output, "*")), path)
	})
}

func (e *evaluator) valueNames() (names []string) {
	for _, p := range e.setup.Space.Params {
		for _, value := range p.Values {
			names = append(names, value.Name)
		}
	}
	return names
}

// listedInputs expands patterns and folders.
func (e *evaluator) listedInputs() (files []string, err error) {
	if files, err = paths.Expand(e.setup.Dir, e.Inputs); err != nil {
		return nil, setting.Errorf("inputs", "%v", err)
	}
	for i := 0; e.settings.Build != nil && i < len(likelySources); i++ {
		files = append(files, paths.Glob(e.setup.Dir, likelySources[i])...)
	}
	return files, nil
}
