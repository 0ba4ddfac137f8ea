package lto

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// Relink returns the link of some IR that was made of the module, in the place of the bitcode.
//
// Its code must lie where that of the bitcode did: the order decides where a vector table is, and which
// constructor runs first. GNU's ld puts that code where the first bitcode stood, and so gets an object there.
// lld resolves symbols there but puts the code after all other objects, which no place of an object can
// give. So lld gets the IR itself, and runs no passes on it.
func (l *Link) Relink(ctx context.Context, ir []byte, o recipe.Object) (cflags.Command, error) {
	folder, err := os.MkdirTemp(l.scratch, "relink-")
	if err != nil {
		return l.command, err
	}
	prefix := filepath.Join(folder, "attune-tuned")
	var flags []string
	if l.IsLLD {
		err = l.writeForLLD(prefix+".o", ir)
		// A level would not do: for bare metal, clang gives the linker its own after the user's.
		flags = []string{"-Wl,--lto-newpm-passes=no-op-module"}
		for _, option := range o.Options {
			flags = append(flags, "-Wl,-mllvm,"+option)
		}
	} else {
		err = inprocess.Generate(ctx, ir, o, prefix)
	}
	if err != nil {
		return l.command, err
	}
	toPlace := []string{prefix + ".o"}
	command, err := l.replaceLibraries(func(lib *library) ([]string, error) {
		files := toPlace
		toPlace = nil
		native := slices.DeleteFunc(slices.Clone(lib.members), isBitcode)
		if len(native) == 0 {
			return files, nil
		}
		path, err := l.write(ctx, lib, native)
		return append(files, path), err
	})
	return command.With(flags...), err
}

// writeForLLD writes bitcode that can go through LTO once more. LLVM 16 marks a module that has been
// through it, and aborts if the mark is there already.
func (l *Link) writeForLLD(path string, ir []byte) error {
	if err := os.WriteFile(path, ir, 0o666); err != nil || l.tools.Major > 16 {
		return err
	}
	return l.open(path, func(marked *capi.Module) error {
		text := strings.Replace(marked.Text(), `!"LTOPostLink"`, `!"attune.LTOPostLink"`, 1)
		m, err := l.llvm.Parse([]byte(text))
		if err != nil {
			return err
		}
		defer m.Close()
		return os.WriteFile(path, m.Bitcode(), 0o666)
	})
}

// CompareOrder takes the file of the link's module, the link's own image, and that of [Link.Relink]. It
// returns an error if the function of another object is before the module's code in only one of them.
func (l *Link) CompareOrder(module string, own, again *object.File) error {
	symbols, err := l.symbols(module)
	if err != nil {
		return err
	}
	ofModule := map[string]bool{}
	for _, name := range definedFunctions(symbols) {
		ofModule[irtext.WithoutNumber(name)] = true
	}
	before, after := uniqueFunctions(own), uniqueFunctions(again)
	// landmarks has one of the module's functions for each section.
	landmarks := map[string]string{}
	for name, symbol := range before {
		if _, inBoth := after[name]; inBoth && ofModule[name] {
			landmarks[symbol.Section] = max(landmarks[symbol.Section], name)
		}
	}
	for name, was := range before {
		now, inBoth := after[name]
		landmark := landmarks[was.Section]
		if !inBoth || !was.IsGlobal || landmark == "" || ofModule[irtext.WithoutNumber(name)] {
			continue
		}
		if was.Address < before[landmark].Address != (now.Address < after[landmark].Address) {
			return fmt.Errorf("this linker would put %s in another place; link with lld or GNU's ld", name)
		}
	}
	return nil
}

// uniqueFunctions returns those of an image whose names no other has.
func uniqueFunctions(image *object.File) map[string]object.Symbol {
	functions := map[string]object.Symbol{}
	counts := map[string]int{}
	symbols, _ := image.Symbols()
	for _, symbol := range symbols {
		counts[symbol.Name]++
		if symbol.IsFunction && counts[symbol.Name] == 1 {
			functions[symbol.Name] = symbol
		} else {
			delete(functions, symbol.Name)
		}
	}
	return functions
}
