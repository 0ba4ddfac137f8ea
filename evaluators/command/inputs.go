package command

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// likelySources are what a build may read without naming it.
var likelySources = []string{"*.[ch]", "*.[ch]pp", "*.cc", "*.cu", "[Mm]akefile"}

// inputs returns the files that the commands are known to read, their programs among them.
func (e *evaluator) inputs() ([]string, error) {
	var files []string
	for _, c := range []struct {
		words []string
		isRun bool
	}{{words: e.settings.Build}, {words: e.Run, isRun: true}, {words: e.settings.Estimate}} {
		if c.words == nil {
			continue
		}
		first := c.words[0]
		isSimulated := c.isRun && e.Model != ""
		mayBeMissing := isSimulated || c.isRun && e.settings.Build != nil || placeholder.MatchString(first)
		program, err := e.find(first)
		if err != nil && !mayBeMissing {
			return nil, fmt.Errorf("cannot run %s: %w; install it, "+
				"or name a program of the problem's folder as ./NAME and make it executable", first, err)
		}
		files = append(files, program)
		// A parameter may choose among simulated programs that are built already.
		if isSimulated && placeholder.MatchString(first) && !mentions(c.words, programName) {
			files = append(files, paths.Glob(e.setup.Dir, placeholder.ReplaceAllString(first, "*"))...)
		}
		// A script or a flag can hold a file's name, and so can a parameter.
		for _, word := range slices.Concat(c.words, e.valueNames()) {
			files = append(files, e.pathsIn(word)...)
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

// pathsIn returns every path that a word of a command, or a piece of it, could stand for.
func (e *evaluator) pathsIn(word string) []string {
	var found []string
	pieces := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(" \n=;'\"<", r) })
	for _, name := range append(pieces, word) {
		pattern := placeholder.ReplaceAllString(name, "*")
		if pattern != name && strings.ContainsAny(pattern, "./") {
			found = append(found, paths.Glob(e.setup.Dir, pattern)...)
		}
		found = append(found, e.path(name))
	}
	return found
}

// isBuilt reports whether a file is the build's work. Where its outputs are not
// known, a program of the problem's folder that is no script is taken for one.
func (e *evaluator) isBuilt(path string) bool {
	program := e.Run[0]
	outputsUnknown := e.inPlace() && e.outputs() == nil
	if outputsUnknown && !filepath.IsAbs(program) && program != e.settings.Build[0] && path == e.path(program) {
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
	files, err = paths.Expand(e.setup.Dir, e.Inputs)
	if err != nil {
		return nil, setting.Errorf("inputs", "%v", err)
	}
	if e.settings.Build == nil {
		return files, nil
	}
	for _, pattern := range likelySources {
		files = append(files, paths.Glob(e.setup.Dir, pattern)...)
	}
	return files, nil
}

// splitForWorkers tells the files that are sent to a worker from the programs that it must have itself:
// those outside the problem's folder.
func (e *evaluator) splitForWorkers(files []string) (sent []string, versions map[string]string, err error) {
	versions = map[string]string{"the evaluator": "command"}
	for _, path := range files {
		_, notProgram := exec.LookPath(path)
		relative, _ := filepath.Rel(e.setup.Dir, path)
		if notProgram != nil || filepath.IsLocal(relative) || e.namesRelatively(relative) {
			sent = append(sent, path)
			continue
		}
		hash, err := paths.Hash([]string{path})
		if err != nil {
			return nil, nil, err
		}
		versions["the program "+filepath.Base(path)] = fmt.Sprintf("a file with the hash %.6x", hash)
	}
	listed, _ := paths.Expand(e.setup.Dir, e.Inputs) // The files include these, but for empty ones.
	empty := slices.DeleteFunc(listed, func(path string) bool { return slices.Contains(files, path) })
	sent = append(sent, empty...)
	if e.simulator != nil {
		sent = append(sent, e.simulator.Paths()...)
	}
	if e.Stdin != "" {
		sent = append(sent, e.Stdin)
	}
	return sent, versions, nil
}

func (e *evaluator) namesRelatively(relative string) bool {
	return slices.ContainsFunc(slices.Concat(e.settings.Build, e.Run, e.Inputs), func(word string) bool {
		return strings.Contains(word, relative)
	})
}
