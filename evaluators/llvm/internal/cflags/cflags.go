// Package cflags takes a compiler's flags apart, and makes from them those of each
// step of a build.
package cflags

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// IsLevel reports whether a flag is one such as -O2.
	IsLevel = regexp.MustCompile(`^-O([0-3sgz]|fast)?$`).MatchString
	// Passes that attune replaces do the work of these flags, so candidates would
	// lose it and seem to have gained.
	instrumenting = regexp.MustCompile(`^(` + strings.Join([]string{
		`-fsanitize(=|-coverage)`, `-fexperimental-sanitize-metadata`, `-fmemory-profile`, `-fpass-plugin=`,
		`-fprofile-(instr-|cs-)?(generate|use|arcs|sample-use|instrument)`, `-?-coverage($|-notes-file)`, `-ftest-coverage`,
		`-finstrument-function`, `-pg?$`, `-flto`, `-gsplit-dwarf`, `-split-dwarf-`, `-fembed-bitcode`,
	}, "|") + `)`)
	makesNoObject = regexp.MustCompile(`^-(emit-llvm|[SEM]|MM|fsyntax-only)$`)
	// These say where the output goes, which is attune's to say.
	outputFlag         = regexp.MustCompile(`^-(c|-output=.*|MM?D|MP|M[FTQJ].+|Wp,-MM?D,.*|-?save-temps.*|ftime-trace.*|fstack-usage|-?save-stats.*|f(save-)?optimization-record.*)$`)
	outputFlagWithWord = regexp.MustCompile(`^-(o|-output|M[FTQJ]|-serialize-diagnostics)$`)
	codeFlag           = regexp.MustCompile(`^(-[fm]|-std=|--target=|-Ofast$)[^/]*$`)
	cosmetic           = regexp.MustCompile(`diagnostic|color|message|-prefix-map|-compilation-dir|^-mllvm$`)
)

// Clean returns the flags that bear on the code, and the last level among them.
func Clean(flags []string) (kept []string, level string, err error) {
	for i := 0; i < len(flags); i++ {
		switch flag := flags[i]; {
		case strings.ContainsAny(flag, "\r\n\x00"):
			return nil, "", fmt.Errorf("%q holds a line break or a NUL", flag)
		case makesNoObject.MatchString(flag):
			return nil, "", fmt.Errorf("%s cannot be tuned: attune measures plain objects; leave it out", flag)
		case strings.HasPrefix(flag, "-O") && strings.Contains(flag, " "):
			return nil, "", fmt.Errorf("%q is several flags; give each as an item of its own", flag)
		case outputFlagWithWord.MatchString(flag):
			i++
		case IsLevel(flag):
			level = flag
			fallthrough
		case !outputFlag.MatchString(flag):
			kept = append(kept, flag)
		}
	}
	return kept, level, nil
}

// CheckInstrumenting refuses a job of clang's driver whose work a candidate would lose. Only
// the job shows what holds in the end, but the error names one of the user's flags if it can.
func CheckInstrumenting(job, flags []string) error {
	if !slices.ContainsFunc(job, instrumenting.MatchString) {
		return nil
	}
	words := slices.Concat(flags, job)
	flag := words[slices.IndexFunc(words, instrumenting.MatchString)]
	return fmt.Errorf("%s cannot be tuned: attune replaces the passes that it needs, and measures plain objects; leave it out", flag)
}

// Flags are those of one source.
type Flags struct {
	// Compiler is the words that start the clang that builds it.
	Compiler []string
	// Own are the user's, cleaned.
	Own []string
	// Baseline is the level to beat. Search is the one that candidates start from,
	// whatever that is: a level is written into the IR, where -O0 forbids every pass
	// and -Oz steers each towards size.
	Baseline, Search string
}

// ForBaseline returns the flags of the untuned object.
func (f Flags) ForBaseline() []string { return append(slices.Clone(f.Own), f.Baseline) }

// ForBaselineIR returns flags that make IR, as text, after all of the baseline's passes.
func (f Flags) ForBaselineIR() []string {
	return append(f.ForBaseline(), "-fdiscard-value-names", "-emit-llvm", "-S")
}

// ForSearch returns what the front and the back end have in common.
func (f Flags) ForSearch() []string {
	flags := append(slices.Clone(f.Own), f.Search)
	if f.Baseline == "-Ofast" {
		flags = append(flags, "-ffast-math")
	}
	return flags
}

// ForFrontEnd returns flags that make IR which no pass has touched.
func (f Flags) ForFrontEnd() []string {
	return append(f.ForSearch(), "-Xclang", "-disable-llvm-passes", "-Xclang", "-no-emit-llvm-uselists", "-fdiscard-value-names", "-emit-llvm", "-c")
}

// ForBackEnd returns flags that make an object of the IR that is named after them.
func (f Flags) ForBackEnd() []string {
	return append(f.ForSearch(), "-Xclang", "-disable-llvm-passes", "-Qunused-arguments", "-c", "-x", "ir")
}

// OfCode returns the flags that choose a language, a machine or a kind of code, and
// name no path.
func (f Flags) OfCode() (flags []string) {
	for i, flag := range f.Own {
		if i > 0 && f.Own[i-1] == "-target" {
			flag = "--target=" + flag
		}
		if codeFlag.MatchString(flag) && !cosmetic.MatchString(flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}
