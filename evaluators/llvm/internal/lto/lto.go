// Package lto takes a link with LTO apart. The project's own linker merges the bitcode into one module,
// so that its resolution of symbols holds. What is made of that module then links in the bitcode's place.
package lto

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// A Link is a command whose inputs include bitcode.
type Link struct {
	// Once the module is merged, IsThin says that some of that was for ThinLTO, and IsLLD that the linker is lld.
	IsThin, IsLLD bool

	dir     string
	command cflags.Command
	// libraries are by path.
	libraries map[string]*library

	scratch string
	tools   *toolchain.Toolchain
	llvm    *capi.Library
	// loaded names the members that the merge took from the archives.
	loaded []string
	// merging is the link of the libraries as they are merged.
	merging cflags.Command
}

// Read returns nil if the inputs of a link in a folder have no bitcode. The other methods write into scratch.
func Read(dir string, command cflags.Command, scratch string) *Link {
	l := &Link{dir: dir, command: command.SplitLinkerLists(), libraries: map[string]*library{}, scratch: scratch}
	for _, a := range l.command.Arguments {
		if lib := readLibrary(l.command.FileOf(l.dir, a)); lib != nil {
			l.libraries[lib.path] = lib
		}
	}
	if len(l.libraries) == 0 {
		return nil
	}
	return l
}

// Merge returns the module as an object to build. The linker's own passes are run only if wantOptimised is set.
func (l *Link) Merge(
	ctx context.Context, tools *toolchain.Toolchain, llvm *capi.Library, wantOptimised bool,
) (o recipe.Object, err error) {
	l.tools, l.llvm = tools, llvm
	if err := l.check(); err != nil {
		return o, err
	}
	merging, err := l.replaceLibraries(func(lib *library) ([]string, error) { return l.forMerging(ctx, lib) })
	if err != nil {
		return o, err
	}
	folder, err := os.MkdirTemp(l.scratch, "merge-")
	if err != nil {
		return o, err
	}
	output := filepath.Join(folder, "merged.bc")
	l.merging = merging
	merging = merging.LinkTo(output).With("-Wl,-plugin-opt=save-temps")
	stopping := merging.With("-Wl,-plugin-opt=emit-llvm", "-Wl,-t,-t,-v")
	if !wantOptimised {
		stopping = stopping.With("-O0", "-Wl,-plugin-opt=O0")
	}
	trace, err := cproject.Output(ctx, l.dir, stopping.Words()...)
	if err != nil {
		return o, err
	}
	l.loaded = l.membersIn(trace)
	l.IsLLD = strings.Contains(trace, "LLD ")
	// lld before version 19, and the plugin for GNU's linkers, stop before the passes, and save no other file.
	o = recipe.Object{Dir: l.dir, Source: output + ".0.2.internalize.bc", Optimised: output + ".0.4.opt.bc"}
	if !paths.IsFile(o.Source) {
		if err := os.Rename(output, o.Source); err != nil {
			return o, err
		}
	}
	if wantOptimised && !paths.IsFile(o.Optimised) {
		// The module is saved even if the output does not fit its memory.
		if _, err := cproject.Output(ctx, l.dir, merging.Words()...); !paths.IsFile(o.Optimised) {
			return o, cmp.Or(err, errors.New("the linker did not save its module"))
		}
	}
	o.Flags = toolchain.Flags{Compiler: l.command.Compiler, Baseline: "-Oz", Search: "-Oz"}
	var triple string
	err = l.open(o.Source, func(m *capi.Module) error {
		triple = m.Triple()
		o.Imports = m.StrongImports()
		return nil
	})
	if err != nil {
		return o, err
	}
	o.Flags.Own, err = l.codeFlags(ctx, triple)
	return o, err
}

// open parses a file of IR for the length of one call.
func (l *Link) open(path string, use func(*capi.Module) error) error {
	ir, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	m, err := l.llvm.Parse(ir)
	if err != nil {
		return err
	}
	defer m.Close()
	return use(m)
}

func (l *Link) check() error {
	if slices.Contains(l.command.Flags, "-r") {
		return errors.New("it is a partial link")
	}
	flags := slices.DeleteFunc(slices.Clone(l.command.Flags), isOnlyForLinking.MatchString)
	return toolchain.Job(flags).CheckInstrumenting(flags)
}

var (
	isOnlyForLinking = regexp.MustCompile(`^-(flto|fuse-ld|fwhole-program|fvirtual-function-elim|std=|-target=|Ofast)`)
	// A linker has options of its own for these two, which clang spells with -f.
	sectionsOption = regexp.MustCompile(`^-+(function|data)-sections`)
	linkerOption   = regexp.MustCompile(`^-Wl,--?(?:mllvm=|plugin-opt=)(-.*)`)
)

// codeFlags returns those with which clang generates code as the linker would.
func (l *Link) codeFlags(ctx context.Context, triple string) ([]string, error) {
	flags := []string{"--target=" + triple}
	flags = append(flags, slices.DeleteFunc(cflags.OfCode(l.command.Flags), isOnlyForLinking.MatchString)...)
	for _, option := range l.llvmOptions() {
		flags = append(flags, "-mllvm", option)
	}
	jobs, err := cproject.Diagnostics(ctx, l.dir, l.command.With("-###").Words()...)
	if err != nil {
		return nil, err
	}
	relocation := "-fno-pic"
	if strings.Contains(jobs, `"-pie"`) || strings.Contains(jobs, `"-shared"`) {
		relocation = "-fPIC"
	}
	return append(flags, relocation, "-ffunction-sections", "-fdata-sections", "-Oz", "-w"), nil
}

// llvmOptions returns those that the user gives to the linker's LLVM.
func (l *Link) llvmOptions() (options []string) {
	for i, flag := range l.command.Flags {
		if found := linkerOption.FindStringSubmatch(flag); found != nil {
			options = append(options, found[1])
		} else if i > 0 && l.command.Flags[i-1] == "-Wl,-mllvm" {
			options = append(options, strings.TrimPrefix(flag, "-Wl,"))
		}
	}
	return slices.DeleteFunc(options, sectionsOption.MatchString)
}
