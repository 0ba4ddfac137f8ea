package toolchain

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// A Job is the words with which clang's driver starts the compiler proper. They show what a
// command comes to, after wrappers, configuration files and the driver's defaults.
type Job []string

var (
	quotedWord = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	escape     = regexp.MustCompile(`\\(.)`)
)

// AskDriver returns the job of a command that compiles one source with clang.
func AskDriver(ctx context.Context, dir string, command []string) (Job, error) {
	output, err := cproject.Diagnostics(ctx, dir, slices.Concat(command, []string{"-###"})...)
	if err != nil {
		return nil, err
	}
	_, line, found := strings.Cut(output, `"-cc1"`)
	if !found {
		return nil, fmt.Errorf("clang would compile nothing with these flags:\n%s", output)
	}
	line, _, _ = strings.Cut(line, "\n")
	var job Job
	for _, quoted := range quotedWord.FindAllStringSubmatch(line, -1) {
		job = append(job, escape.ReplaceAllString(quoted[1], "$1"))
	}
	return job, nil
}

// jobs holds a function that returns the job, for each set of flags that has been asked about.
var jobs sync.Map

// AskDriverOnce is [AskDriver] for what the flags alone decide. A project has hundreds of sources with the same.
func AskDriverOnce(ctx context.Context, dir string, flags []string, source string) (Job, error) {
	ask := func() (Job, error) { return AskDriver(ctx, dir, slices.Concat(flags, []string{"-c", source})) }
	key := fmt.Sprintf("%q %q %q", dir, flags, filepath.Ext(source))
	once, _ := jobs.LoadOrStore(key, sync.OnceValues(ask))
	if job, err := once.(func() (Job, error))(); err == nil {
		return job, nil
	}
	return ask() // The fault may have been another source's.
}

// Values returns the word after each use of some flags.
func (j Job) Values(flags ...string) (values []string) {
	for i := 1; i < len(j); i++ {
		if slices.Contains(flags, j[i-1]) {
			values = append(values, j[i])
		}
	}
	return values
}

// Value returns the word after the last use of a flag, or "".
func (j Job) Value(flag string) string {
	values := j.Values(flag)
	if values == nil {
		return ""
	}
	return values[len(values)-1]
}

// Level returns the -O flag that is in force.
func (j Job) Level() string {
	for _, word := range slices.Backward(j) {
		if cflags.IsLevel(word) {
			return word
		}
	}
	return "-O0"
}

// Passes that attune replaces do the work of these flags, so candidates would
// lose it and seem to have gained.
var instrumenting = regexp.MustCompile(`^(` + strings.Join([]string{
	`-fsanitize(=|-coverage)`, `-fexperimental-sanitize-metadata`, `-fmemory-profile`, `-fpass-plugin=`,
	`-fprofile-(instr-|cs-)?(generate|use|arcs|sample-use|instrument)`, `-?-coverage($|-notes-file)`, `-ftest-coverage`,
	`-finstrument-function`, `-pg?$`, `-flto`, `-gsplit-dwarf`, `-split-dwarf-`, `-fembed-bitcode`,
}, "|") + `)`)

// CheckInstrumenting refuses a job of clang's driver whose work a candidate would lose. Only
// the job shows what holds in the end, but the error names one of the user's flags if it can.
func (j Job) CheckInstrumenting(flags []string) error {
	if !slices.ContainsFunc(j, instrumenting.MatchString) {
		return nil
	}
	words := slices.Concat(flags, j)
	flag := words[slices.IndexFunc(words, instrumenting.MatchString)]
	return fmt.Errorf("%s cannot be tuned: attune replaces the passes that it needs, and measures plain objects; "+
		"leave it out", flag)
}
