// Package toolchain runs the user's compiler, and the harnesses that it builds.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/proc"
)

// ReorderNotice follows the compiler's name in a summary, if that applies.
const ReorderNotice = "floating-point sums may be reordered, which reorder = false forbids"

// A Toolchain is a compiler with its flags, for one problem.
type Toolchain struct {
	Setup  core.Setup
	CC     string
	CFlags []string
}

// Scratch returns the path of a file that the run's evaluators share.
func (t Toolchain) Scratch(name string) string { return filepath.Join(t.Setup.Scratch, name) }

// Version returns the first line of the compiler's.
func (t Toolchain) Version(ctx context.Context) (string, error) {
	version, err := t.Run(ctx, core.CauseBuild, "", t.CC, "--version")
	if err != nil {
		// The error is not wrapped, since it is no trial's failure.
		return "", fmt.Errorf("cannot run the compiler %s: %s; install gcc, or set cc", t.CC, err.Error())
	}
	version, _, _ = strings.Cut(version, "\n")
	return version, nil
}

// Run returns a program's output, or the failure of a trial.
func (t Toolchain) Run(ctx context.Context, cause core.Cause, input string, command ...string) (string, error) {
	// The compiler can read anything. The harness reads only what is made here, and is timed.
	isCompiler := cause == core.CauseBuild
	var stderr bytes.Buffer
	stdout, err := proc.Command{
		Args:   command,
		Dir:    t.Setup.Dir,
		Stdin:  strings.NewReader(input),
		Stderr: &stderr,
		Traced: isCompiler,
	}.Output(ctx)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		name := "the harness"
		if isCompiler {
			name = filepath.Base(command[0])
		}
		message := fmt.Sprintf("%s ended with %v", name, failed.ProcessState)
		return "", &core.Failure{Cause: cause, Message: message, Output: string(stderr.Next(2000))}
	}
	return strings.TrimSpace(stdout), err
}

// Compile gives the compiler a source, its flags and some more arguments, and returns what it prints.
func (t Toolchain) Compile(ctx context.Context, source string, more ...string) (string, error) {
	command := slices.Concat([]string{t.CC}, t.CFlags, []string{"-x", "c", "-"}, more)
	return t.Run(ctx, core.CauseBuild, source, command...)
}

// Link returns the program of a source and some more arguments. Evaluators share what they
// have built, unless it is to be fresh.
func (t Toolchain) Link(ctx context.Context, source string, fresh bool, more ...string) (program string, err error) {
	program = t.Scratch(core.HashOf(source).String())
	if _, err := os.Stat(program); err == nil && !fresh {
		return program, nil
	}
	own := t.Scratch(fmt.Sprint("new-", os.Getpid()))
	arguments := slices.Concat([]string{"-x", "none"}, more, []string{"-lm", "-o", own})
	if _, err := t.Compile(ctx, source, arguments...); err != nil {
		return "", err
	}
	return program, os.Rename(own, program)
}
