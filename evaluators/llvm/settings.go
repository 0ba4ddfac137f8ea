package llvm

import (
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/setting"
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
	Verify    bool        `json:"verify" doc:"Run each changed function against its source, on generated inputs."`
	LDFlags   []string    `json:"ldflags" doc:"Flags for linking the check."`
	Linker    []string    `json:"linker" doc:"A command that links the check."`
	Model     string      `json:"model" doc:"The cycle model of a check that is simulated."`
	Stdin     string      `json:"stdin" doc:"A file for the check's standard input."`
	Inputs    []string    `json:"inputs" doc:"Files that the check reads but does not name."`
}

const (
	defaultMaxLength = 128
	maxMaxLength     = 10_000
)

func defaultSettings() settings { return settings{MaxLength: defaultMaxLength, Verify: true} }

func readSettings(setup core.Setup) (*settings, error) {
	s := new(defaultSettings())
	if err := setup.Decode(s); err != nil {
		return nil, err
	}
	dynamic := slices.ContainsFunc(setup.Needs, isDynamic)
	if dynamic && s.Check == nil {
		s.Check = []string{cproject.ProgramWord}
	}
	switch {
	case len(s.Sources) == 0 && s.Database == "":
		return nil, setting.Errorf("sources",
			`must name at least one C file, as in: sources = ["main.c"]; or give compile_commands`)
	case s.Baseline != "" && !cflags.IsLevel(s.Baseline):
		return nil, setting.Errorf("baseline",
			`must be a level such as "-Oz" or "-O2", not %q; other flags go in cflags`, s.Baseline)
	case s.MaxLength < 1 || s.MaxLength > maxMaxLength:
		return nil, setting.Errorf("max_length", "must be from 1 to %d", maxMaxLength)
	case s.Phases != nil && len(s.Phases) == 0:
		return nil, setting.Errorf("phases", "must name at least one pass; leave it out to search them all")
	case s.Check != nil && !s.links() && (s.Database == "" || dynamic || len(s.Check) == 0):
		return nil, setting.Errorf("check", `must run the program, as in: check = ["{program}", "input.txt"]`)
	case s.Check != nil && s.Check[0] != cproject.ProgramWord && strings.Contains(s.Check[0], cproject.ProgramWord):
		return nil, setting.Errorf("check", "{program} is a full path, and each argument is an item of its own, "+
			`as in: check = ["{program}", "input.txt"]`)
	case s.Linker != nil && len(s.Linker) == 0:
		return nil, setting.Errorf("linker", "must begin with a program")
	case s.Check == nil && (s.Stdin != "" || s.Inputs != nil):
		return nil, setting.Errorf("check", "must be given, or stdin and inputs have no use")
	case strings.ContainsAny(setup.Dir, "\r\n"):
		return nil, setting.Errorf("sources", "are in a folder with a line break in its name, which a Makefile cannot hold")
	}
	var err error
	s.CFlags, err = cflags.Expand(setup.Dir, s.CFlags)
	if err != nil {
		return nil, setting.Errorf("cflags", "%v", err)
	}
	s.CFlags, _, err = cflags.Clean(s.CFlags)
	if err != nil {
		return nil, setting.Errorf("cflags", "%v", err)
	}
	return s, s.checkFiles(setup.Dir)
}

// links reports whether the check runs a program that attune links. Any other is
// the project's own test.
func (s *settings) links() bool {
	return strings.Contains(strings.Join(s.Check, " "), cproject.ProgramWord)
}

func (s *settings) checkFiles(dir string) error {
	// With a database, the sources are patterns.
	if s.Database == "" {
		if err := cproject.CheckFiles(dir, "sources", s.Sources); err != nil {
			return err
		}
	}
	if s.Stdin != "" {
		if err := cproject.CheckFiles(dir, "stdin", []string{s.Stdin}); err != nil {
			return err
		}
	}
	return cproject.CheckFiles(dir, "inputs", s.Inputs)
}
