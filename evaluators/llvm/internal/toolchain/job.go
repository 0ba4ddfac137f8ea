package toolchain

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/cflags"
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
	_, jobs, err := run(ctx, dir, slices.Concat(command, []string{"-###"}))
	if err != nil {
		return nil, err
	}
	_, line, found := strings.Cut(jobs, `"-cc1"`)
	if !found {
		return nil, fmt.Errorf("clang would compile nothing with these flags:\n%s", jobs)
	}
	line, _, _ = strings.Cut(line, "\n")
	var job Job
	for _, quoted := range quotedWord.FindAllStringSubmatch(line, -1) {
		job = append(job, escape.ReplaceAllString(quoted[1], "$1"))
	}
	return job, nil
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

// A Machine is what clang tells its code generator, given the user's flags.
type Machine struct {
	Triple, CPU, Features, Relocation string
	// Flags are LLVM's own, from -mllvm.
	Flags []string
	// Debug says that the flags ask for debug information.
	Debug bool
}

// Machine returns the job's.
func (j Job) Machine() Machine {
	return Machine{
		Triple:     j.Value("-triple"),
		CPU:        j.Value("-target-cpu"),
		Features:   strings.Join(j.Values("-target-feature"), ","),
		Relocation: j.Value("-mrelocation-model"),
		Flags:      j.Values("-mllvm"),
		Debug:      slices.ContainsFunc(j, func(word string) bool { return strings.HasPrefix(word, "-debug-info-kind=") }),
	}
}

// IsX86 reports whether the machine is of that family, with 32 or 64 bits.
func (m Machine) IsX86() bool {
	return strings.HasPrefix(m.Triple, "x86_64-") || strings.Contains(m.Triple, "86-")
}

// ReturnAddress is the bytes that a call pushes. Other machines keep the address in a
// register, and a frame includes the place where it is saved.
func (m Machine) ReturnAddress() int64 {
	switch {
	case strings.HasPrefix(m.Triple, "x86_64-"):
		return 8
	case m.IsX86():
		return 4
	}
	return 0
}
