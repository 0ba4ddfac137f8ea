package gnu

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/internal/paths"
)

// Code is what is known of an object or an image.
type Code struct {
	Size object.Size
	RAM  int64
	Hash core.Hash
	// Functions are those that gcc has made for it, and Exported names those that other objects can call.
	Functions []*guard.Function
	Exported  []string
	// Imports names what it leaves to others.
	Imports []string
	// Stamps is the result of [Stamps].
	Stamps map[string]string
	// Warnings is the result of [Warnings], for all commands that made it.
	Warnings map[string]int
}

// Describing holds the flags with which gcc also writes its frames and calls beside its output.
var Describing = []string{"-fcallgraph-info=su", "-g0"}

// writesListing matches a flag that has the assembler write a file of the user's.
var writesListing = regexp.MustCompile(`^-Wa,(.*,)?-a[a-z]*=`)

// CompileAside makes an object of one source of a command, with more flags, and writes none of the command's own
// files. It returns the diagnostics.
func CompileAside(ctx context.Context, dir string, command cflags.Command, source string, flags []string, output string) (string, error) {
	own, _, err := cflags.Clean(command.Flags)
	if err != nil {
		return "", err
	}
	own = slices.DeleteFunc(own, writesListing.MatchString)
	return cproject.Diagnostics(ctx, dir, slices.Concat(command.Compiler, own, flags, []string{"-c", source, "-o", output})...)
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

// usualSection matches those in which gcc puts code by itself.
var usualSection = regexp.MustCompile(`^\.text(\.|$)`)

// Read takes the path of an object, or of an image that has kept its relocations, and the folder in which gcc has
// described its code.
func Read(path, folder, diagnostics string) (*Code, error) {
	file, err := object.Read(path)
	if err != nil {
		return nil, err
	}
	var graphs strings.Builder
	for _, graph := range slices.Concat(paths.Glob(folder, "*.ci"), paths.Glob(folder, "*/*.ci")) {
		text, err := os.ReadFile(graph)
		if err != nil {
			return nil, err
		}
		graphs.Write(text)
	}
	references, err := file.References()
	if err != nil {
		return nil, err
	}
	c := &Code{Size: file.Size(), RAM: file.RAM(), Hash: file.CodeHash(), Warnings: Warnings(diagnostics)}
	byName := map[string]*guard.Function{}
	described := parseCallGraph(graphs.String())
	for _, f := range described {
		byName[f.Name] = f
	}
	defined, imports := file.Symbols()
	c.Imports = imports
	for _, s := range defined {
		f := byName[sourceName(s.Name)]
		if f == nil || !s.IsFunction {
			continue
		}
		f.Size += s.Size
		for name, count := range references[s.Name] {
			if !strings.HasPrefix(name, object.LocalCode) && sourceName(name) != "" {
				f.References[sourceName(name)] += count
			}
		}
		delete(references, s.Name) // An image may have several static functions of one name.
		if s.IsGlobal {
			c.Exported = append(c.Exported, f.Name)
		}
		if !file.IsImage() && !usualSection.MatchString(s.Section) {
			f.Section = s.Section
		}
	}
	// The linker may have dropped some.
	c.Functions = slices.DeleteFunc(described, func(f *guard.Function) bool { return f.Size == 0 })
	for _, f := range c.Functions {
		for _, name := range f.Imports() {
			if !slices.Contains(f.Calls, symtab.Call{Callee: name}) {
				f.Addresses = append(f.Addresses, name)
			}
		}
	}
	c.Stamps = Stamps(file)
	return c, nil
}

// Stamps returns one for each function, which tells whether it is as it was tuned. In an image an edit moves all
// addresses, so there a stamp covers only the size.
func Stamps(file *object.File) map[string]string {
	texts := map[string][]string{}
	references, _ := file.References() // A damaged table gives other stamps.
	defined, _ := file.Symbols()
	for _, s := range defined {
		name := sourceName(s.Name)
		if !s.IsFunction || s.Size == 0 {
			continue
		}
		text := fmt.Sprint(s.Size, s.Section)
		if !file.IsImage() {
			text += fmt.Sprint(slices.Sorted(maps.Keys(references[s.Name]))) + string(file.CodeOf(s))
		}
		texts[name] = append(texts[name], text)
	}
	stamps := map[string]string{}
	for name, all := range texts {
		stamps[name] = short(slices.Sorted(slices.Values(all))...)
	}
	return stamps
}

// Sizes returns those of the functions.
func (c *Code) Sizes() map[string]int64 {
	sizes := map[string]int64{}
	for _, f := range c.Functions {
		sizes[f.Name] = f.Size
	}
	return sizes
}
