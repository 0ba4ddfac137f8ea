package cproject

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/record"

	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// shownOutput is how many bytes of a program's diagnostics a failure keeps.
const shownOutput = 2000

// A ToolError is a program that failed, with what it said.
type ToolError struct {
	Command []string
	Stderr  string
	Err     error
}

func (e *ToolError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s failed (%v):\n%s", filepath.Base(e.Command[0]), e.Err, e.Stderr))
}

func (e *ToolError) Unwrap() error { return e.Err }

// Tail returns as much of the end of Stderr as a trial's failure keeps.
func (e *ToolError) Tail() string { return e.Stderr[max(0, len(e.Stderr)-shownOutput):] }

// Output runs a tool in dir and returns its standard output. Any error is a [*ToolError].
func Output(ctx context.Context, dir string, command ...string) (string, error) {
	stdout, _, err := runTool(ctx, dir, command)
	return stdout, err
}

// Diagnostics is like [Output], and returns the standard error.
func Diagnostics(ctx context.Context, dir string, command ...string) (string, error) {
	_, stderr, err := runTool(ctx, dir, command)
	return stderr, err
}

func runTool(ctx context.Context, dir string, command []string) (stdout, stderr string, err error) {
	var diagnostics bytes.Buffer
	tool := proc.Command{
		Args: command,
		Dir:  dir,
		// A project's compiler may be a script that calls attune cc, which must then apply and record nothing.
		Env:    []string{winners.Variable + "=" + os.DevNull, record.Variable + "="},
		Stderr: &diagnostics,
	}
	stdout, err = tool.Output(ctx)
	if err != nil {
		return "", "", &ToolError{command, diagnostics.String(), err}
	}
	return stdout, diagnostics.String(), nil
}

// FirstError returns the line in which a compiler says what is wrong, or else the first.
func FirstError(err error) string {
	lines := strings.Split(err.Error(), "\n")
	for _, line := range lines {
		if strings.Contains(line, "error:") {
			return line
		}
	}
	return lines[0]
}
