package llvm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

// settings are the keys of [evaluator]; docs/problem-file.md explains each.
type settings struct {
	Sources   []string    `json:"sources"`
	CFlags    []string    `json:"cflags"`
	Baseline  string      `json:"baseline"`
	LLVM      *core.Value `json:"llvm"`
	Phases    []string    `json:"phases"`
	MaxLength int         `json:"max_length"`
	Check     []string    `json:"check"`
	LDFlags   []string    `json:"ldflags"`
	Stdin     string      `json:"stdin"`
	Inputs    []string    `json:"inputs"`
}

const (
	defaultMaxLength = 128
	maxMaxLength     = 10_000
	// programWord stands for the linked program in a check.
	programWord = "{program}"
)

var (
	level = regexp.MustCompile(`^-O([0-3sgz]|fast)?$`)
	// Passes that attune replaces do the work of these flags, so candidates would
	// lose it and seem to have shrunk.
	instrumenting = regexp.MustCompile(`^(-fsanitize(-coverage)?=|-fprofile-(instr-|cs-)?(generate|use|arcs|sample-use)|-?-coverage$|-finstrument-function|-pg?$|-flto|-fembed-bitcode|-emit-llvm$|-[SEM]$|-MM$|-fsyntax-only$)`)
	// These say where the output goes, which is attune's to say.
	outputFlag         = regexp.MustCompile(`^-(c|MM?D|MP|M[FTQ].+)$`)
	outputFlagWithWord = regexp.MustCompile(`^-(o|M[FTQ])$`)
)

func wrong(key, format string, args ...any) error {
	return &core.SettingError{Key: "evaluator." + key, Message: fmt.Sprintf(format, args...)}
}

func readSettings(setup core.Setup) (*settings, error) {
	s := &settings{MaxLength: defaultMaxLength}
	if err := setup.Decode(s); err != nil {
		return nil, err
	}
	switch {
	case len(s.Sources) == 0:
		return nil, wrong("sources", `must name at least one C file, as in: sources = ["main.c"]`)
	case s.Baseline != "" && !level.MatchString(s.Baseline):
		return nil, wrong("baseline", `must be a level such as "-Oz" or "-O2", not %q; other flags go in cflags`, s.Baseline)
	case s.MaxLength < 1 || s.MaxLength > maxMaxLength:
		return nil, wrong("max_length", "must be from 1 to %d", maxMaxLength)
	case s.Phases != nil && len(s.Phases) == 0:
		return nil, wrong("phases", "must name at least one pass; leave it out to search them all")
	case s.Check != nil && !strings.Contains(strings.Join(s.Check, " "), programWord):
		return nil, wrong("check", `must run the program, as in: check = ["%s", "input.txt"]`, programWord)
	case s.Check != nil && s.Check[0] != programWord && strings.Contains(s.Check[0], programWord):
		return nil, wrong("check", `%s is a full path, and each argument is an item of its own, as in: check = ["%[1]s", "input.txt"]`, programWord)
	case s.Check == nil && (s.Stdin != "" || s.Inputs != nil):
		return nil, wrong("check", "must be given, or stdin and inputs have no use")
	case strings.ContainsAny(setup.Dir, "\r\n"):
		return nil, wrong("sources", "are in a folder with a line break in its name, which a Makefile cannot hold")
	}
	return s, cmp.Or(s.cleanFlags(), s.checkFiles(setup.Dir))
}

// cleanFlags leaves in CFlags what bears on the code, and settles the baseline.
func (s *settings) cleanFlags() error {
	var kept []string
	last := "-Oz"
	for i := 0; i < len(s.CFlags); i++ {
		switch flag := s.CFlags[i]; {
		case strings.ContainsAny(flag, "\r\n\x00"):
			return wrong("cflags", "%q holds a line break or a NUL", flag)
		case instrumenting.MatchString(flag):
			return wrong("cflags", "%s cannot be tuned: attune replaces the passes that it needs, and measures plain objects; leave it out", flag)
		case strings.HasPrefix(flag, "-O") && strings.Contains(flag, " "):
			return wrong("cflags", "%q is several flags; give each as an item of its own", flag)
		case outputFlagWithWord.MatchString(flag):
			i++
		case level.MatchString(flag):
			last = flag
			fallthrough
		case !outputFlag.MatchString(flag):
			kept = append(kept, flag)
		}
	}
	s.CFlags, s.Baseline = kept, cmp.Or(s.Baseline, last)
	return nil
}

func (s *settings) checkFiles(dir string) error {
	var stdin []string
	if s.Stdin != "" {
		stdin = []string{s.Stdin}
	}
	for _, list := range []struct {
		key   string
		paths []string
	}{{"sources", s.Sources}, {"stdin", stdin}, {"inputs", s.Inputs}} {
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
	return core.Suggest(path, names)
}

func (s *settings) baselineFlags() []string { return append(slices.Clone(s.CFlags), s.Baseline) }

// searchFlags are those that candidates are compiled with. They are at -Oz
// whatever the baseline: the level is written into the IR, where -O0 forbids
// every pass and -Oz steers each towards size.
func (s *settings) searchFlags() []string { return append(slices.Clone(s.CFlags), "-Oz") }

// frontEndFlags make IR that no pass has touched.
func (s *settings) frontEndFlags() []string {
	return append(s.searchFlags(), "-Xclang", "-disable-llvm-passes", "-Xclang", "-no-emit-llvm-uselists", "-fdiscard-value-names", "-emit-llvm", "-c")
}

// backEndFlags make an object of the IR that is named after them.
func (s *settings) backEndFlags() []string {
	return append(s.searchFlags(), "-Xclang", "-disable-llvm-passes", "-Qunused-arguments", "-c", "-x", "ir")
}
