package gnu

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// Code is what is known of an object or an image.
type Code struct {
	Size object.Size
	RAM  int64
	Hash core.Hash
	// Functions are those that gcc has made for it, and Exported names those that other objects can call.
	Functions []*guard.Function
	Exported  []string
	// Symbols has the same functions, with their clones and pieces apart.
	Symbols []Symbol
	// Imports names what it leaves to others.
	Imports []string
	// Stamps has one for each function, which tells whether it is as it was tuned.
	Stamps map[string]string
	// Warnings is the result of [Warnings], for all commands that made it.
	Warnings map[string]int
}

// A Symbol is a function as gcc's passes see it.
type Symbol struct {
	Name string
	// Function names the one of the source that it is made from, and File is where that is defined.
	Function, File string
	// Size includes its entry in the table for unwinding.
	Size int64
	// IsSplit says that its cold blocks lie elsewhere.
	IsSplit bool
}

func symbolsOf(file *object.File, graphs string) (symbols []Symbol) {
	files := parseFiles(graphs)
	shares := file.FunctionShares()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if size, cold := shares[name], shares[name+".cold"]; size > 0 {
			symbols = append(symbols, Symbol{name, SourceName(name), files[name], size + cold, cold > 0})
		}
	}
	return symbols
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
	c.Symbols = symbolsOf(file, graphs.String())
	byName := map[string]*guard.Function{}
	described := parseCallGraph(graphs.String())
	for _, f := range described {
		byName[f.Name] = f
	}
	defined, imports := file.Symbols()
	c.Imports = imports
	for _, s := range defined {
		f := byName[SourceName(s.Name)]
		if f == nil || !s.IsFunction {
			continue
		}
		f.Size += s.Size
		for name, count := range references[s.Name] {
			if !strings.HasPrefix(name, object.LocalCode) && SourceName(name) != "" {
				f.References[SourceName(name)] += count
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
	if file.IsImage() {
		c.Stamps = stampsInImage(c.Functions)
	} else {
		c.Stamps = Stamps(file)
	}
	return c, nil
}

// stampsInImage covers only what the guards see of each function, since an edit moves all addresses.
func stampsInImage(functions []*guard.Function) map[string]string {
	stamps := map[string]string{}
	for _, f := range functions {
		stamps[f.Name] = winners.Stamp(fmt.Sprint(f.Size, f.Frame, f.Calls, f.Imports()))
	}
	return stamps
}

// Stamps returns those of the functions of an object.
func Stamps(file *object.File) map[string]string {
	texts := map[string][]string{}
	references, _ := file.References() // A damaged table gives other stamps.
	defined, _ := file.Symbols()
	for _, s := range defined {
		name := SourceName(s.Name)
		if !s.IsFunction || s.Size == 0 {
			continue
		}
		text := fmt.Sprint(s.Section, slices.Sorted(maps.Keys(references[s.Name]))) + string(file.CodeOf(s))
		texts[name] = append(texts[name], text)
	}
	stamps := map[string]string{}
	for name, all := range texts {
		stamps[name] = winners.Stamp(slices.Sorted(slices.Values(all))...)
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
