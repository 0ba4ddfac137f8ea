package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/linkopt"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
)

// examine adds to a link's entry what can be learnt only while its inputs exist.
func (b *builder) examine(ctx context.Context, entry *record.Entry, folder string) error {
	link := b.lastLink.KeepingSymbols()
	if link.Sources() != nil && b.checkSplit(ctx, link) == nil {
		var err error
		link, err = b.recordApart(ctx, link, folder)
		if err != nil {
			return err
		}
	}
	module, err := b.openLTO(ctx, link)
	if module != nil || err != nil {
		entry.Module = &record.Module{}
	}
	if module != nil && err == nil {
		link, err = b.examineModule(ctx, module, entry, folder)
	}
	if err != nil {
		entry.Module.Fault = cproject.FirstError(err)
		return nil
	}
	entry.Savings, err = b.tryLinkOptions(ctx, link)
	return err
}

// recordApart adds an entry for each source that a link compiles, and returns the link of their objects.
func (b *builder) recordApart(ctx context.Context, command cflags.Command, folder string) (cflags.Command, error) {
	link, objects, status, err := b.compileApart(ctx, command)
	if status != 0 {
		return link, cmp.Or(err, errors.New("its sources do not compile apart"))
	}
	for source, object := range objects {
		entry := b.newEntry(command, command.Program(b.dir), folder)
		entry.Source = source
		if err := cproject.CopyFile(object, entry.Copy); err != nil {
			return link, err
		}
		if err := b.recordUntouched(ctx, command.CompileOnly(source, object), &entry, folder); err != nil {
			return link, err
		}
		if err := record.Add(folder, entry); err != nil {
			return link, err
		}
	}
	return link, nil
}

// examineModule saves the module, and shows that it links as the bitcode does.
// It returns that link.
func (b *builder) examineModule(
	ctx context.Context, module *lto.Link, entry *record.Entry, folder string,
) (link cflags.Command, err error) {
	o, err := module.Merge(ctx, b.tools, b.library, true)
	if err != nil {
		return link, err
	}
	saved := entry.Module
	saved.Flags = o.Flags.Own
	saved.IsThin = module.IsThin
	saved.Merged = record.NewFile(folder) + ".bc"
	saved.Optimised = record.NewFile(folder) + ".bc"
	if err := errors.Join(cproject.CopyFile(o.Source, saved.Merged), cproject.CopyFile(o.Optimised, saved.Optimised)); err != nil {
		return link, err
	}
	o.Imports, err = module.WithoutShared(ctx, o.Imports)
	if err != nil {
		return link, err
	}
	saved.Imports = o.Imports
	saved.LibraryFunctions, err = module.LibraryFunctions()
	if err != nil {
		return link, err
	}
	saved.Untouched, err = b.examineUntouched(ctx, module, o, saved.LibraryFunctions, folder)
	if err != nil {
		return link, err
	}
	ir, err := inprocess.WithImports(b.library, o)
	if err != nil {
		return link, err
	}
	link, err = module.Relink(ctx, ir, o)
	if err != nil {
		return link, err
	}
	again, err := b.linkAside(ctx, link)
	if err != nil {
		return link, err
	}
	saved.Size = again.Size()
	own, err := object.Read(entry.Copy)
	if err == nil {
		err = module.CompareOrder(o.Optimised, own, again)
	}
	if err != nil || module.IsThin {
		return link, err // One module needs other symbols than several do.
	}
	return link, compareSymbols(own, again)
}

// compareSymbols returns an error unless two images define the same global symbols.
func compareSymbols(own, again *object.File) error {
	for _, pair := range [][2]*object.File{{own, again}, {again, own}} {
		others, _ := pair[1].Symbols()
		known := map[string]bool{}
		for _, symbol := range others {
			known[symbol.Name] = true
		}
		symbols, _ := pair[0].Symbols()
		for _, symbol := range symbols {
			if symbol.IsGlobal && !known[symbol.Name] {
				return fmt.Errorf("an object in the place of its bitcode changes whether it has %s", symbol.Name)
			}
		}
	}
	return nil
}

// linkAside links into a temporary folder.
func (b *builder) linkAside(ctx context.Context, link cflags.Command) (*object.File, error) {
	folder, err := b.newFolder()
	if err != nil {
		return nil, err
	}
	output := filepath.Join(folder, "image")
	if err := cproject.LinkAnyway(ctx, b.dir, link, output); err != nil {
		return nil, err
	}
	return object.Read(output)
}

// tryLinkOptions returns the bytes that each saves, if it saves any.
func (b *builder) tryLinkOptions(ctx context.Context, link cflags.Command) (map[string]int64, error) {
	plain, err := b.linkAside(ctx, link)
	if err != nil {
		return nil, err
	}
	isLLD := linkopt.IsLLD(ctx, b.dir, link)
	savings := map[string]int64{}
	for _, option := range linkopt.All {
		if link.Mentions(option.Decided) || option.Caveat == "" && !isLLD {
			continue
		}
		// A linker that lacks the option fails, or ignores it.
		with, err := b.linkAside(ctx, link.With("-Wl,"+option.Flag))
		if err == nil && with.Size().Stored() < plain.Size().Stored() {
			savings[option.Name] = plain.Size().Stored() - with.Size().Stored()
		}
	}
	return savings, nil
}
