package gnu

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// This file runs a user's command in another folder, and keeps it from writing the user's files.

// Describing holds the flags with which gcc also writes its frames and calls beside its output.
var Describing = []string{"-fcallgraph-info=su", "-g0"}

// writesFile matches the flags, beside those that [cflags.Clean] drops, that may name a file or a folder to write.
var writesFile = regexp.MustCompile(`^(-Wa,(.*,)?-a[a-z]*=|-Xassembler -a[a-z]*=|-fopt-info|-fdump-|-aux-info|-dump(dir|base))`)

// WithoutOwnFiles returns a command that writes only its output.
func WithoutOwnFiles(command cflags.Command) cflags.Command {
	return command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		kept, _, _ := cflags.Clean(a.Words) // A flag that it refuses is dropped too.
		if !a.IsInput && (kept == nil || writesFile.MatchString(strings.Join(a.Words, " "))) {
			return nil
		}
		return []cflags.Argument{a}
	})
}

// CompileAside makes an object of one source of a command, with more flags. It returns the diagnostics.
func CompileAside(ctx context.Context, dir string, command cflags.Command, source string, flags []string, output string) (string, error) {
	own := WithoutOwnFiles(command).Flags
	return cproject.Diagnostics(ctx, dir, slices.Concat(command.Compiler, own, flags, []string{"-c", source, "-o", output})...)
}

// LinkAside makes an image that has its symbols and its relocations, even if it does not fit. It returns the diagnostics.
func LinkAside(ctx context.Context, dir string, command cflags.Command, flags []string, output string) (string, error) {
	command = WithoutOwnFiles(command.KeepingSymbols()).With(flags...).With("-Wl,--emit-relocs")
	diagnostics, err := cproject.Diagnostics(ctx, dir, command.LinkTo(output).Words()...)
	if failed, ok := errors.AsType[*cproject.ToolError](err); ok && cproject.Overflows(failed.Stderr) != nil {
		return failed.Stderr, cproject.LinkAnyway(ctx, dir, command, output)
	}
	return diagnostics, err
}

// Compile makes an object in an empty folder, and reads it.
func Compile(ctx context.Context, dir string, command cflags.Command, source string, flags []string, folder string) (*Code, error) {
	output := filepath.Join(folder, "code.o")
	diagnostics, err := CompileAside(ctx, dir, command, source, slices.Concat(flags, Describing), output)
	if err != nil {
		return nil, err
	}
	return Read(output, folder, diagnostics)
}

// Link does so for an image.
func Link(ctx context.Context, dir string, command cflags.Command, folder string) (*Code, error) {
	output := filepath.Join(folder, "image")
	diagnostics, err := LinkAside(ctx, dir, command, Describing, output)
	if err != nil {
		return nil, err
	}
	return Read(output, folder, diagnostics)
}
