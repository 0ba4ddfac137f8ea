package cproject

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/attune/attune/core"
)

// A Linker is the way to link a program.
type Linker struct {
	// Dir is where it runs.
	Dir string
	// Command goes before the objects, and Libraries after them.
	Command, Libraries []string
}

// Link writes the program to a path, and returns its content. If the linker fails, the
// error is a [*core.Failure].
func (l Linker) Link(ctx context.Context, objects []string, path string) ([]byte, error) {
	_, err := Output(ctx, l.Dir, slices.Concat(l.Command, objects, l.Libraries, []string{"-o", path})...)
	if failed, ok := errors.AsType[*ToolError](err); ok {
		output := cmp.Or(failed.Tail(), failed.Err.Error())
		return nil, &core.Failure{Cause: core.CauseBuild, Message: "the program does not link", Output: output}
	}
	return os.ReadFile(path)
}
