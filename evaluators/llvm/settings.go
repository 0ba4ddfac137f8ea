package llvm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/llvm/internal/cflags"
	"github.com/attune/attune/internal/paths"
)

// settings are the keys of [evaluator]; docs/problem-file.md explains each.
type settings struct {
	Sources   []string    `json:"sources" doc:"C or C++ files. With compile_commands, the ones to tune."`
	Database  string      `json:"compile_commands" doc:"A project's compilation database."`
	CFlags    []string    `json:"cflags" doc:"Flags for clang, one to an item."`
	Baseline  string      `json:"baseline" doc:"The level to beat, such as -Oz."`
	LLVM      *core.Value `json:"llvm" doc:"A major version of LLVM, or the path of a clang."`
	Phases    []string    `json:"phases" doc:"The phases to search, in place of the usual ones."`
	MaxLength int         `json:"max_length" doc:"The most phases in one sequence."`
	Check     []string    `json:"check" doc:"A command whose output must match the baseline's."`
	LDFlags   []string    `json:"ldflags" doc:"Flags for linking the check."`
	Linker    []string    `json:"linker" doc:"A command that links the check."`
	Model     string      `json:"model" doc:"The cycle model of a check that is simulated."`
	Stdin     string      `json:"stdin" doc:"A file for the check's standard input."`
	Inputs    []string    `json:"inputs" doc:"Files that the check reads but does not name."`
}

const (
	defaultMaxLength = 128
	maxMaxLength     = 10_000
	// programWord stands for the linked program in a check.
	programWord = "{program}"
	// seconds is the metric of time, and stack that of the deepest use of the stack.
	seconds, stack = "seconds", "stack"
)

func defaultSettings() settings { return settings{MaxLength: defaultMaxLength} }

func isDynamic(metric string) bool { return metric == seconds || slices.Contains(arm.Metrics, metric) }
func isStatic(metric string) bool  { return !isDynamic(metric) }

func wrong(key, format string, args ...any) error {
	return &core.SettingError{Key: "evaluator." + key, Message: fmt.Sprintf(format, args...)}
}

func readSettings(setup core.Setup) (*settings, error) {
	s := new(defaultSettings())
	if err := setup.Decode(s); err != nil {
		return nil, err
	}
	dynamic := slices.ContainsFunc(setup.Needs, isDynamic)
	if dynamic && s.Check == nil {
		s.Check = []string{programWord}
	}
	switch {
	case len(s.Sources) == 0 && s.Database == "":
		return nil, wrong("sources", `must name at least one C file, as in: sources = ["main.c"]; or give compile_commands`)
	case s.Baseline != "" && !cflags.IsLevel(s.Baseline):
		return nil, wrong("baseline", `must be a level such as "-Oz" or "-O2", not %q; other flags go in cflags`, s.Baseline)
	case s.MaxLength < 1 || s.MaxLength > maxMaxLength:
		return nil, wrong("max_length", "must be from 1 to %d", maxMaxLength)
	case s.Phases != nil && len(s.Phases) == 0:
		return nil, wrong("phases", "must name at least one pass; leave it out to search them all")
	case s.Check != nil && !s.links() && (s.Database == "" || dynamic || len(s.Check) == 0):
		return nil, wrong("check", `must run the program, as in: check = ["%s", "input.txt"]`, programWord)
	case s.Check != nil && s.Check[0] != programWord && strings.Contains(s.Check[0], programWord):
		return nil, wrong("check", `%s is a full path, and each argument is an item of its own, as in: check = ["%[1]s", "input.txt"]`, programWord)
	case s.Linker != nil && len(s.Linker) == 0:
		return nil, wrong("linker", "must begin with a program")
	case s.Check == nil && (s.Stdin != "" || s.Inputs != nil):
		return nil, wrong("check", "must be given, or stdin and inputs have no use")
	case strings.ContainsAny(setup.Dir, "\r\n"):
		return nil, wrong("sources", "are in a folder with a line break in its name, which a Makefile cannot hold")
	}
	var err error
	if s.CFlags, err = cflags.Expand(setup.Dir, s.CFlags); err != nil {
		return nil, wrong("cflags", "%v", err)
	}
	if s.CFlags, _, err = cflags.Clean(s.CFlags); err != nil {
		return nil, wrong("cflags", "%v", err)
	}
	return s, s.checkFiles(setup.Dir)
}

// links reports whether the check runs a program that attune links. Any other is
// the project's own test.
func (s *settings) links() bool { return strings.Contains(strings.Join(s.Check, " "), programWord) }

func (s *settings) checkFiles(dir string) error {
	sources := s.Sources
	if s.Database != "" {
		sources = nil
	}
	var stdin []string
	if s.Stdin != "" {
		stdin = []string{s.Stdin}
	}
	for _, list := range []struct {
		key   string
		paths []string
	}{{"sources", sources}, {"stdin", stdin}, {"inputs", s.Inputs}} {
		var seen []os.FileInfo
		for _, path := range list.paths {
			info, err := os.Stat(paths.Within(dir, path))
			switch {
			case strings.ContainsAny(path, "\r\n"):
				return wrong(list.key, "%q holds a line break", path)
			case err != nil:
				return wrong(list.key, "cannot find %q in %s%s", path, dir, nearestFile(dir, path))
			case info.IsDir():
				return wrong(list.key, "%q is a folder; name the files in it", path)
			case slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
				return wrong(list.key, "names the file %q twice", path)
			}
			seen = append(seen, info)
		}
	}
	return nil
}

func nearestFile(dir, path string) string {
	entries, _ := os.ReadDir(filepath.Dir(paths.Within(dir, path)))
	var names []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(path) {
			names = append(names, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	if names == nil {
		return ""
	}
	return usage.Suggest(path, names)
}
