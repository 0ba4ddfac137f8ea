package lto

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/evaluators/internal/cproject/archive"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/evaluators/llvm/internal/untouched"
)

// HasUntouched reports whether any input is an object of package untouched.
func (l *Link) HasUntouched() bool {
	for _, lib := range l.libraries {
		if slices.ContainsFunc(lib.members, isUntouched) {
			return true
		}
	}
	return false
}

func isUntouched(m archive.Member) bool { return untouched.Is(m.Content) }

// Finish returns the link with the compiler's own object in the place of each untouched one.
func (l *Link) Finish(ctx context.Context, tools *toolchain.Toolchain) (cflags.Command, error) {
	l.tools = tools
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, lib := range l.libraries {
		for i, member := range lib.members {
			if !isUntouched(member) {
				continue
			}
			lib.isChanged = true
			group.Go(func() (err error) {
				lib.members[i].Content, err = untouched.Finish(ctx, member.Content, l.command.Compiler, l.dir, l.scratch)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return l.command, err
	}
	return l.replaceLibraries(func(lib *library) ([]string, error) {
		if !lib.isChanged {
			return []string{lib.path}, nil
		}
		path, err := l.write(ctx, lib, lib.members)
		return []string{path}, err
	})
}

// Substitute returns a link of other objects. replace returns nil for one that is to stay.
func (l *Link) Substitute(replace func(object []byte) []byte) *Link {
	other := &Link{dir: l.dir, command: l.command, libraries: map[string]*library{}, scratch: l.scratch}
	for path, lib := range l.libraries {
		copied := *lib
		copied.members = slices.Clone(lib.members)
		for i, member := range lib.members {
			if content := replace(member.Content); content != nil {
				copied.members[i].Content = content
				copied.isChanged = true
			}
		}
		other.libraries[path] = &copied
	}
	return other
}

// MergeUntouched is [Link.Merge] for a link of untouched objects. Those lack the calls that passes add,
// such as of puts. So it takes the names that the linker is to look for and keep all the same: the imports
// of the baseline's module, and [Link.LibraryFunctions].
func (l *Link) MergeUntouched(
	ctx context.Context, tools *toolchain.Toolchain, llvm *capi.Library, needed []string,
) (recipe.Object, error) {
	own := l.command
	defer func() { l.command = own }()
	for _, name := range needed {
		l.command = l.command.With("-Xlinker", "--undefined="+name)
	}
	return l.Merge(ctx, tools, llvm, false)
}

// Rename gives functions in the file of a module other names.
func (l *Link) Rename(module string, names map[string]string) error {
	if len(names) == 0 {
		return nil
	}
	return l.open(module, func(m *capi.Module) error {
		m.Rename(names)
		return os.WriteFile(module, m.Bitcode(), 0o666)
	})
}

// membersIn takes a linker's trace of the files that it loaded, and returns the members of the link's archives.
func (l *Link) membersIn(trace string) (members []string) {
	for line := range strings.Lines(trace) {
		for path, lib := range l.libraries {
			_, member, found := strings.Cut(line, filepath.Base(path))
			if found && lib.isArchive {
				members = append(members, strings.Trim(member, "()\n"))
			}
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// CompareUntouched takes the module of the link, and another link with its module. It returns an error
// unless the linker has resolved both alike, which it may not if untouched IR has calls that passes would
// remove. Otherwise it returns the names that some functions of the other module need.
func (l *Link) CompareUntouched(own recipe.Object, other *Link, module string) (names map[string]string, err error) {
	if !slices.Equal(l.loaded, other.loaded) {
		return nil, errors.New("the link takes other members from its archives")
	}
	merged, mergedErr := l.symbols(own.Source)
	optimised, optimisedErr := l.symbols(own.Optimised)
	candidate, candidateErr := l.symbols(module)
	if err := errors.Join(mergedErr, optimisedErr, candidateErr); err != nil {
		return nil, err
	}
	byName := map[string]symtab.Symbol{}
	for _, symbol := range candidate {
		byName[symbol.Name] = symbol
	}
	for _, was := range merged {
		now, exists := byName[was.Name]
		isLost := was.Defined && exists && !now.Defined
		if isLost || was.Exported && !now.Exported {
			return nil, fmt.Errorf("the link resolves %s in another way", was.Name)
		}
	}
	if !isSubsequence(placedVariables(merged), placedVariables(candidate)) {
		return nil, errors.New("the link puts the entries of a table in another order")
	}
	return matchNames(definedFunctions(candidate), definedFunctions(optimised)), nil
}

func (l *Link) symbols(path string) ([]symtab.Symbol, error) {
	ir, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return inprocess.Symbols(l.llvm, ir)
}

func definedFunctions(symbols []symtab.Symbol) (names []string) {
	for _, symbol := range symbols {
		if symbol.IsFunction && symbol.Defined {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// placedVariables names those that the source puts in sections, in order. A linker script may make a table of them.
func placedVariables(symbols []symtab.Symbol) (names []string) {
	for _, symbol := range symbols {
		if !symbol.IsFunction && symbol.Section != "" && !strings.HasPrefix(symbol.Name, "llvm.") {
			names = append(names, irtext.WithoutNumber(symbol.Name))
		}
	}
	return names
}

func isSubsequence(part, whole []string) bool {
	for _, name := range whole {
		if len(part) > 0 && part[0] == name {
			part = part[1:]
		}
	}
	return len(part) == 0
}
