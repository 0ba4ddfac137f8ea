package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/attune/attune/internal/winners"
)

// An Error is a program that failed, with what it said.
type Error struct {
	Command []string
	Stderr  string
	Err     error
}

func (e *Error) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s failed (%v):\n%s", filepath.Base(e.Command[0]), e.Err, e.Stderr))
}

func (e *Error) Unwrap() error { return e.Err }

// Output runs a command in dir and returns its standard output.
func Output(ctx context.Context, dir string, command ...string) (string, error) {
	stdout, _, err := run(ctx, dir, command)
	return stdout, err
}

func run(ctx context.Context, dir string, command []string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &diagnostics
	// A project's compiler may be a script that calls attune cc, which must then apply nothing.
	cmd.Env = append(cmd.Environ(), winners.Variable+"="+os.DevNull)
	if err := cmd.Run(); err != nil {
		return "", "", &Error{command, diagnostics.String(), err}
	}
	return out.String(), diagnostics.String(), nil
}
