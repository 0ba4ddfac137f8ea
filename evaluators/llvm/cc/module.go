package cc

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/internal/winners"
)

// This file builds the winner of a link with LTO.

// tuneModule returns the link of the winner's code, in the place of the bitcode. The error is errChanged if the
// module is not as it was tuned.
func (b *builder) tuneModule(ctx context.Context, command cflags.Command, m match) (_ cflags.Command, err error) {
	if m.Untouched == nil {
		command, _, err = b.finish(ctx, command)
		if err != nil {
			return command, err
		}
	}
	link, err := b.openLTO(ctx, command)
	if link == nil || err != nil {
		return command, cmp.Or(err, errors.New("that is for a build with -flto"))
	}
	o := recipe.Object{Imports: m.Imports}
	if err := b.tune(&o, m); err != nil {
		return command, err
	}
	module, err := b.merge(ctx, link, m, o.Steps().AfterBaseline)
	if err != nil {
		return command, errors.New(cproject.FirstError(err))
	}
	b.hasSeenLLD = link.IsLLD
	o.Dir, o.Source, o.Optimised, o.Flags = module.Dir, module.Source, module.Optimised, module.Flags
	if m.Flags != entry.FlagsStamp(o.Flags.Own) {
		return command, errOfFlags(m)
	}
	merged, err := os.ReadFile(o.Source)
	if err != nil {
		return command, err
	}
	if err := b.checkInput(merged, o, m); err != nil {
		return command, err
	}
	ir, err := inprocess.FirstIR(ctx, o)
	if err != nil {
		return command, err
	}
	ir, err = inprocess.Apply(b.library, ir, o)
	if err == nil {
		err = b.checkNeeds(ir, m)
	}
	if err != nil {
		return command, err
	}
	return link.Relink(ctx, ir, o)
}

// checkNeeds finds a tuned module changed if it needs a function that it did not need when it was checked. The text
// of a string is in no stamp, and yet decides whether printf becomes putchar.
func (b *builder) checkNeeds(ir []byte, m match) error {
	imports, err := inprocess.Imports(b.library, ir)
	if slices.ContainsFunc(imports, func(name string) bool { return !slices.Contains(m.Needs, name) }) {
		return errChanged
	}
	return err
}

// merge returns the module that a winner is for.
func (b *builder) merge(ctx context.Context, link *lto.Link, m match, wantOptimised bool) (recipe.Object, error) {
	if m.Untouched == nil {
		return link.Merge(ctx, b.tools, b.library, wantOptimised)
	}
	if !link.HasUntouched() {
		return recipe.Object{}, errors.New("its objects were compiled without the winners; build everything again")
	}
	o, err := link.MergeUntouched(ctx, b.tools, b.library, slices.Concat(m.Imports, m.Keeps))
	if err != nil {
		return o, err
	}
	return o, link.Rename(o.Source, m.Names)
}

// A changedLink is one whose module is not as it was tuned, with all that a run would learn of it.
type changedLink struct {
	// link takes the tuned code, and own is the compiler's own link.
	link *lto.Link
	own  cflags.Command
	// module has no phases yet.
	module           recipe.Object
	libraryFunctions []string
	// names is as in [winners.Source].
	names map[string]string
}

func (b *builder) openChanged(ctx context.Context, command cflags.Command, m match) (l changedLink, err error) {
	l.own, _, err = b.finish(ctx, command)
	if err != nil {
		return l, err
	}
	l.link, err = b.openLTO(ctx, l.own)
	if err != nil {
		return l, err
	}
	l.module, err = l.link.Merge(ctx, b.tools, b.library, true)
	if err != nil {
		return l, err
	}
	l.module.Imports, err = l.link.WithoutShared(ctx, l.module.Imports)
	if err != nil {
		return l, err
	}
	l.libraryFunctions, err = l.link.LibraryFunctions()
	if err != nil || m.Untouched == nil {
		return l, err
	}

	untouched, err := b.openLTO(ctx, command)
	if err != nil {
		return l, err
	}
	merged, err := untouched.MergeUntouched(ctx, b.tools, b.library, slices.Concat(l.module.Imports, l.libraryFunctions))
	if err != nil {
		return l, err
	}
	l.names, err = l.link.CompareUntouched(l.module, untouched, merged.Source)
	if err != nil {
		return l, err
	}
	l.link = untouched
	l.module.Source = merged.Source
	return l, untouched.Rename(merged.Source, l.names)
}

// carryModule is [builder.tuneModule] for a module that has changed.
func (b *builder) carryModule(ctx context.Context, command cflags.Command, m match) (cflags.Command, winners.Status, error) {
	l, err := b.openChanged(ctx, command, m)
	if err != nil {
		return command, winners.Status{}, errors.New("it has changed, and now " + cproject.FirstError(err))
	}
	tuned, status, err := b.relinkChanged(ctx, l, m)
	if err != nil {
		return command, status, errors.New(cproject.FirstError(err))
	}
	return tuned, status, nil
}

func (b *builder) relinkChanged(ctx context.Context, l changedLink, m match) (tuned cflags.Command, status winners.Status, err error) {
	ch := change{object: l.module, match: m}
	ch.guardLevel = m.Baseline
	ch.scratch, err = b.newFolder()
	if err != nil {
		return tuned, status, err
	}
	ch.ir, err = os.ReadFile(l.module.Source)
	if err != nil {
		return tuned, status, err
	}
	baseline, err := b.linkAside(ctx, l.own.KeepingSymbols())
	if err != nil {
		return tuned, status, err
	}
	ch.own, err = b.surveyor().Take(ctx, l.module, filepath.Join(ch.scratch, "own"))
	if err != nil {
		return tuned, status, err
	}
	ch.own.FitToImage(baseline, baseline.SymbolNames())
	ch.own.KeepFromLibrary(l.libraryFunctions, l.module.Imports)
	if err := b.tune(&ch.object, m); err != nil {
		return tuned, status, err
	}
	ch.Imports = slices.Sorted(slices.Values(l.module.Imports))
	if m.Untouched != nil {
		ch.Names, ch.Keeps = l.names, l.libraryFunctions
	}
	code, status, err := b.carry(ctx, ch)
	if err != nil {
		return tuned, status, err
	}
	ir, err := os.ReadFile(code.IR)
	if err != nil {
		return tuned, status, err
	}
	tuned, err = l.link.Relink(ctx, ir, ch.object)
	if err != nil {
		return tuned, status, err
	}
	image, err := b.linkAside(ctx, tuned)
	if err == nil && image.Size().Stored() > baseline.Size().Stored() {
		err = errLarger
	}
	return tuned, status, err
}
