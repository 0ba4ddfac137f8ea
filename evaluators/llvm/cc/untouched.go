package cc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
	"github.com/attune/attune/evaluators/llvm/internal/untouched"
	"github.com/attune/attune/internal/paths"
)

// canLeaveUntouched reports whether a compile could leave its passes to the link.
func canLeaveUntouched(command cflags.Command) bool {
	isOneSource := len(command.Inputs) == 1 && cflags.IsSource(command.Inputs[0])
	return isOneSource && command.Output != os.DevNull && command.SideFile() == "" && untouched.Allows(command.Flags)
}

// wantsUntouched reports whether the winner of a link starts from a source's untouched IR. Of the
// paths that are the end of the source's, the longest decides.
func (b *builder) wantsUntouched(source string) (wanted bool) {
	full := filepath.Clean(paths.Within(b.dir, source))
	longest := 0
	for _, winner := range b.file.Winners {
		for _, s := range winner.Sources {
			for path, isUntouched := range s.Untouched {
				if len(path) > longest && strings.HasSuffix(full, "/"+path) {
					longest = len(path)
					wanted = isUntouched
				}
			}
		}
	}
	return wanted
}

// compileUntouched runs a compile without its passes.
func (b *builder) compileUntouched(ctx context.Context, words []string, command cflags.Command) (int, error) {
	status, err := runCompiler(ctx, slices.Concat(words, untouched.CompileFlags), os.Stderr)
	if status != 0 {
		return status, err
	}
	output := command.Object(b.dir, command.Inputs[0])
	ir, err := os.ReadFile(output)
	if err != nil || !object.IsBitcode(ir) {
		return runCompiler(ctx, words, os.Stderr) // A wrapper has turned LTO off.
	}
	if err := installContent(output, untouched.Wrap(ir, command.Flags)); err != nil {
		return 1, err
	}
	return 0, nil
}

// finish returns a link that has the compiler's own objects in the place of any untouched ones.
// It reports whether there were any.
func (b *builder) finish(ctx context.Context, command cflags.Command) (_ cflags.Command, changed bool, err error) {
	folder, err := b.newFolder()
	if err != nil {
		return command, false, err
	}
	link := lto.Read(b.dir, command, folder)
	if link == nil || !link.HasUntouched() {
		return command, false, nil
	}
	registry, err := findRegistry(ctx, b.dir, command.Compiler)
	if err == nil {
		command, err = link.Finish(ctx, registry.Tools)
	}
	if err != nil {
		return command, false, fmt.Errorf("some objects were compiled for the winner of another link, and "+
			"cannot be finished: %s. Build everything again", cproject.FirstError(err))
	}
	return command, true, nil
}
