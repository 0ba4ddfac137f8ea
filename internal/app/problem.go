package app

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/paths"
)

// ReadProblem reads a problem file, or has an evaluator make a problem of other files and the
// flags that came after "--". It then cleans the names in files, which label the run.
func ReadProblem(files, flags []string) (*problem.Problem, error) {
	tables, err := expandShorthand(files, flags)
	if err != nil {
		return nil, err
	}
	if tables == nil {
		return readProblemFile(files, flags)
	}
	for i, file := range files {
		files[i] = filepath.Clean(file)
	}
	text, err := toml.Marshal(tables)
	if err != nil {
		return nil, err
	}
	return problem.Parse("", text)
}

// shorthands returns those of all evaluators, in the order in which they are asked.
func shorthands() []*evaluators.Shorthand {
	var byContent, byName []*evaluators.Shorthand
	for _, d := range evaluators.All() {
		switch {
		case d.Shorthand == nil:
		case d.Shorthand.GoesByContent:
			byContent = append(byContent, d.Shorthand)
		default:
			byName = append(byName, d.Shorthand)
		}
	}
	return append(byContent, byName...)
}

// expandShorthand returns the problem of the first evaluator that takes the files, or nil.
func expandShorthand(files, flags []string) (map[string]any, error) {
	for _, shorthand := range shorthands() {
		tables, err := shorthand.Expand(files, flags)
		if tables != nil || err != nil {
			return tables, err
		}
	}
	return nil, nil
}

func readProblemFile(files, flags []string) (*problem.Problem, error) {
	var otherFiles, flagsAdvice []string
	for _, shorthand := range shorthands() {
		if shorthand.Files != "" {
			otherFiles = slices.Insert(otherFiles, 0, shorthand.Files)
		}
		if shorthand.FlagsAdvice != "" {
			flagsAdvice = append(flagsAdvice, shorthand.FlagsAdvice)
		}
	}
	switch {
	case len(files) > 1:
		return nil, usage.Errorf("name only one problem file")
	case !isProblemFile(files[0]):
		return nil, usage.Errorf("%s is no input that attune takes. Name %s, or a problem file (.toml). "+
			"To tune a program in another language, begin with 'attune init %s'",
			files[0], strings.Join(otherFiles, ", "), evaluators.DefaultTemplate(evaluators.Folder{}).Name)
	case len(flags) > 0:
		return nil, usage.Errorf("%s", strings.Join(flagsAdvice, "; "))
	}
	return problem.Read(files[0])
}

// isProblemFile reports whether a file is named as a problem file, or at least reads as TOML.
// A file that cannot be read, or only once, is left to the reader of problem files.
func isProblemFile(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return true
	}
	if !paths.IsFile(path) {
		return filepath.Ext(path) == ""
	}
	text, err := os.ReadFile(path)
	if err != nil || bytes.Contains(text, []byte("[evaluator]")) {
		return true
	}
	var tables map[string]any
	return toml.Unmarshal(text, &tables) == nil && len(tables) > 0
}
