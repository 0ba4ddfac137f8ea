package cc

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/evaluators/llvm/internal/untouched"
	"github.com/attune/attune/internal/paths"
)

// recordUntouched adds the untouched object of a compile to its entry, if there can be one.
func (b *builder) recordUntouched(ctx context.Context, command cflags.Command, entry *record.Entry, folder string) error {
	own, err := os.ReadFile(entry.Copy)
	if err != nil {
		return err
	}
	if !object.IsBitcode(own) || !canLeaveUntouched(command) {
		return nil
	}
	content := b.tryUntouched(ctx, command, own)
	if content == nil {
		return nil
	}
	entry.Untouched = record.NewFile(folder)
	return os.WriteFile(entry.Untouched, content, 0o666)
}

// tryUntouched returns nil unless finishing the untouched object gives the compiler's own again, and
// the guards can do without the compiler's passes. Any fault costs only what the search would gain.
func (b *builder) tryUntouched(ctx context.Context, command cflags.Command, own []byte) []byte {
	scratch, err := b.newFolder()
	if err != nil || b.findTools(ctx, command) != nil {
		return nil
	}
	flags, level, err := cflags.Clean(command.Flags)
	if err != nil || level == "" {
		return nil
	}
	o := recipe.Object{Dir: b.dir, Source: command.Inputs[0]}
	o.Flags = toolchain.Flags{Compiler: command.Compiler, Own: flags, Baseline: level}
	compile := slices.Concat(command.Compiler, flags, untouched.CompileFlags, []string{"-c", o.Source, "-o", "-"})
	ir, err := cproject.Output(ctx, b.dir, compile...)
	if err != nil {
		return nil
	}
	content := untouched.Wrap([]byte(ir), command.Flags)
	finished, err := untouched.Finish(ctx, content, command.Compiler, b.dir, scratch)
	if err != nil || b.loadLibrary() != nil || !b.isSameCode(finished, own) {
		return nil
	}
	if isSettled, err := survey.IsSettled(ctx, b.library, o, []byte(ir), own, scratch); isSettled || err != nil {
		return nil
	}
	return content
}

func (b *builder) isSameCode(bitcode, other []byte) bool {
	text, err := b.library.Disassemble(bitcode)
	otherText, otherErr := b.library.Disassemble(other)
	return err == nil && otherErr == nil && text == otherText
}

// examineUntouched merges the untouched objects of a link, whose own module is given. It returns nil if
// there are none, or if the linker would make another program of them.
func (b *builder) examineUntouched(
	ctx context.Context, link *lto.Link, own recipe.Object, keeps []string, folder string,
) (*record.Untouched, error) {
	entries, err := record.Entries(folder)
	if err != nil {
		return nil, err
	}
	compiles := map[core.Hash]record.Entry{}
	for _, entry := range entries {
		if content, err := os.ReadFile(entry.Copy); err == nil && entry.Source != "" && object.IsBitcode(content) {
			compiles[core.HashOf(content)] = entry
		}
	}
	found := &record.Untouched{Merged: record.NewFile(folder) + ".bc", Sources: map[string]bool{}}
	other := link.Substitute(func(object []byte) []byte {
		entry, isKnown := compiles[core.HashOf(object)]
		if !isKnown {
			return nil
		}
		content, _ := os.ReadFile(entry.Untouched) // A compile without one has no such file.
		found.Sources[filepath.Clean(paths.Within(entry.Dir, entry.Source))] = content != nil
		return content
	})
	if !other.HasUntouched() {
		return nil, nil
	}
	o, err := other.MergeUntouched(ctx, b.tools, b.library, slices.Concat(own.Imports, keeps))
	if err == nil {
		found.Names, err = link.CompareUntouched(own, other, o.Source)
	}
	if err != nil {
		return nil, nil // The search then starts from the link's own module.
	}
	if err := other.Rename(o.Source, found.Names); err != nil {
		return nil, err
	}
	return found, cproject.CopyFile(o.Source, found.Merged)
}
