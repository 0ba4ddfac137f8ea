package gcc

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// This file credits the files and the functions of a unit apart.

const (
	// mostNameBytes bounds the names of the functions that get switches. gcc hands all its flags on in one variable,
	// which Linux limits to 128 KB.
	mostNameBytes = 12_000
	// leastFunction is the size below which a function has nothing to gain.
	leastFunction = 16
)

// offerParts adds their kinds to the space. It takes an empty folder.
func (u *unit) offerParts(ctx context.Context, folder string) {
	if u.hasFiles() {
		u.Space.PartKinds = append(u.Space.PartKinds, gnu.File)
	}
	functions := gnu.Function
	passes, _ := gnu.Passes(ctx, u.dir(), u.commands()[0], folder) // A gcc that does not list them gets none turned off.
	for _, pass := range passes {
		functions.Switches = append(functions.Switches, gnu.Without+pass)
	}
	if passes != nil {
		u.Space.PartKinds = append(u.Space.PartKinds, functions)
	}
}

func (u *unit) hasFiles() bool { return len(u.Compiles) > 1 }

// parts returns those of a point's code. The ones that break a guard have no metrics.
func (u *unit) parts(p core.Point, code *gnu.Code, violations []guard.Violation) (parts []core.PartBuild) {
	if u.Space.PartKinds == nil {
		return nil
	}
	var guilty []string
	for _, v := range violations {
		if v.Functions == nil {
			return nil
		}
		guilty = append(guilty, v.Functions...)
	}
	sizes := map[string]int64{}
	for part := range p.Parts {
		sizes[part] = 0
	}
	isAtFault := map[string]bool{}
	nameBytes := 0
	for _, s := range u.keptSymbols(code) {
		var owners []string
		function := gnu.Function.Part(s.Name)
		nameBytes += len(s.Name) + 1
		// gcc cannot do without ordering the blocks of a function that it has split.
		mayHaveSwitches := s.Size >= leastFunction && nameBytes <= mostNameBytes && gnu.CanBeNamed(s.Name) && !s.IsSplit
		if mayHaveSwitches || p.Parts[function] != nil {
			owners = append(owners, function)
		}
		if c := u.compileOf(s.File); c != nil && u.hasFiles() {
			owners = append(owners, gnu.File.Part(c.Name))
		}
		for _, part := range owners {
			sizes[part] += s.Size
			isAtFault[part] = isAtFault[part] || slices.Contains(guilty, s.Function)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		part := core.PartBuild{Name: name}
		if size := float64(sizes[name]); !isAtFault[name] {
			part.Metrics = core.Metrics{"size": size, "text": size, "flash": size}
		}
		parts = append(parts, part)
	}
	return parts
}

// keptSymbols returns those that the linker keeps, the largest first.
func (u *unit) keptSymbols(code *gnu.Code) []gnu.Symbol {
	symbols := slices.Clone(code.Symbols)
	if u.Link == nil {
		isKept := map[string]bool{}
		for _, f := range u.Guards.Kept(code.Functions) {
			isKept[f.Name] = true
		}
		symbols = slices.DeleteFunc(symbols, func(s gnu.Symbol) bool { return !isKept[s.Function] })
	}
	slices.SortStableFunc(symbols, func(a, b gnu.Symbol) int { return cmp.Compare(b.Size, a.Size) })
	return symbols
}

// compileOf takes the file in which gcc says that a function is defined. It returns the compile of that or, for a
// header, of a source with the same stem, or nil.
func (u *unit) compileOf(file string) (found *compile) {
	for i, c := range u.Compiles {
		if stem(c.Path) == stem(file) && (found == nil || strings.HasSuffix(c.Path, strings.TrimLeft(file, "./"))) {
			found = &u.Compiles[i]
		}
	}
	return found
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
