// Package winners reads and writes the file that keeps a problem's winners beside
// its sources.
package winners

import (
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
)

const (
	// Name is the file's name in an export.
	Name = "attune-winners.toml"
	// Variable names a winners file in the environment.
	Variable = "ATTUNE_WINNERS"

	// CheckVariable names, while a project's check runs, the folder that holds the objects under test.
	CheckVariable = "ATTUNE_CHECK"

	// Mark is in the section .comment of an object that was built with a project's winner.
	Mark = "tuned by attune"

	// Outdated stands for the stamp of a source's flags where its winner only serves as a start for the next update.
	Outdated = "outdated"
)

// Stamp returns the short hash of some texts, as an entry holds it.
func Stamp(texts ...string) string {
	const digits = 10
	return core.HashOf(texts...).String()[:digits]
}

// A File is the whole of one.
type File struct {
	Format int `toml:"format"`
	// LLVM is the version that the winners are for, and Level the one that they start from.
	LLVM  string `toml:"llvm,omitempty"`
	Level string `toml:"level,omitempty"`
	// Image is the one that the winners were tuned for, if they are a project's.
	Image string `toml:"image,omitempty"`
	// Problem has the tables of the problem file, if attune status can work with that.
	Problem map[string]any `toml:"problem,omitempty"`
	Shared  []Shared       `toml:"shared,omitempty"`
	Winners []Winner       `toml:"winner,omitempty"`
	// End is the last table, and shows that the file is whole.
	End *struct{} `toml:"end"`
}

// A Winner is the best point of a target.
type Winner struct {
	Target string `toml:"target"`
	// Baseline says that nothing beat it, and the point is empty.
	Baseline bool `toml:"baseline,omitempty"`
	// GCC is set for a winner whose parameters are flags of gcc. It is the version and the target of that.
	GCC string `toml:"gcc,omitempty"`
	// Size is that of a baseline's code when it was searched.
	Size int64 `toml:"size,omitempty"`
	// Point leaves out what the entries of its functions hold. [Winner.Whole] has all.
	Point
	Sources []Source `toml:"source,omitempty"`
}

// Whole returns the point with the decisions and the phases of its functions.
func (w Winner) Whole() Point {
	whole := Point{Params: w.Params, Parts: map[string][]string{}}
	maps.Copy(whole.Parts, w.Parts)
	for _, s := range w.Sources {
		for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
			f := s.Functions[name]
			whole.Sequence = append(whole.Sequence, f.Decisions...)
			if f.Phases != nil {
				whole.Parts[name] = f.Phases
			}
		}
	}
	whole.Sequence = append(whole.Sequence, w.Sequence...)
	return whole
}

// A Source is a file as it was tuned. None of its keys changes with the code of one function, so two branches
// that have each updated another function merge.
type Source struct {
	// Path is relative to the folder that holds all of the problem's sources.
	Path string `toml:"path"`
	// Stamp is for a source that has no entries for its functions. It changes with any of its code or flags.
	Stamp string `toml:"stamp,omitempty"`
	// Flags is the stamp of the flags that choose its kind of code, and Data that of all which is in no function.
	Flags string `toml:"flags,omitempty"`
	Data  string `toml:"data,omitempty"`
	// Level is the -O flag that its phases start from, and Baseline the one to build it
	// with if it has none.
	Level    string   `toml:"level,omitempty"`
	Baseline string   `toml:"baseline,omitempty"`
	OptNone  []string `toml:"optnone,omitempty"`
	// AfterBaseline says that the phases run after all of the compiler's own, and not in their place.
	AfterBaseline bool `toml:"after_baseline,omitempty"`
	// InProcess says that attune cc runs the phases in its own process, as it does for a project.
	InProcess bool `toml:"in_process,omitempty"`
	// WithoutClang says that attune cc's own process generates the very object that clang would.
	WithoutClang bool `toml:"without_clang,omitempty"`
	// Link says that Path is the name of a link's output. With InProcess, the winner is for the
	// module that the linker makes for LTO, and without that it holds options for the linker.
	Link bool `toml:"link,omitempty"`
	// Imports names what the baseline's module of a link needs other objects and archives to define.
	Imports []string `toml:"imports,multiline,omitempty"`
	// Needs names all that the module needed after its phases, and Keeps the functions that its linker is not
	// to drop before them.
	Needs []string `toml:"needs,multiline,omitempty"`
	Keeps []string `toml:"keeps,multiline,omitempty"`
	// Untouched is set if the winner of a link starts from IR that no pass has touched. It has the
	// path of each source of the module, and says whether its compile is to leave the passes out.
	Untouched map[string]bool `toml:"untouched,omitempty"`
	// Names gives some static functions of that module the names that they have in the baseline's.
	Names map[string]string `toml:"names,omitempty"`
	// Placed gives the section of each function that the linker script sets apart.
	Placed    map[string]string   `toml:"placed,omitempty"`
	Functions map[string]Function `toml:"function,omitempty"`
}

// Saves returns the bytes that its functions' entries do.
func (s Source) Saves() (bytes int64) {
	for _, f := range s.Functions {
		bytes += f.Saves
	}
	return bytes
}

// A Function is the entry of one.
type Function struct {
	// Code is the stamp of its IR before any phase, and of the rest of the entry. Context is that of the IR
	// on which the built-in check has seen its own phases work, after those on the whole module.
	Code    string `toml:"code,omitempty"`
	Context string `toml:"context,omitempty"`
	// Inlined says that the baseline inlines all calls of it, and Inlines names others that the baseline inlines here.
	Inlined bool     `toml:"inlined,omitempty"`
	Inlines []string `toml:"inlines,omitempty"`
	// Decisions are the phases about its inlining, which begin the sequence. Phases is its own sequence.
	Decisions []string `toml:"decisions,omitempty"`
	Phases    []string `toml:"phases,omitempty"`
	// Saves is how many bytes smaller it is than in the baseline.
	Saves int64 `toml:"saves,omitempty"`
	// Unsearched says that its phases have been checked on its code, but were found for earlier code.
	Unsearched bool `toml:"unsearched,omitempty"`
}

// A Shared is the point of a group or, without one, of all targets.
type Shared struct {
	Group string `toml:"group,omitempty"`
	Point
}

// A Point is a [core.Point] as TOML has it. It may leave parameters out.
type Point struct {
	Sequence []string            `toml:"sequence,omitempty"`
	Params   map[string]any      `toml:"params,inline,omitempty"`
	Parts    map[string][]string `toml:"parts,omitempty"`
}

// PointOf leaves out the parameters that are as in defaults.
func PointOf(p, defaults core.Point) Point {
	out := Point{p.Sequence, map[string]any{}, p.Parts}
	for name, value := range p.Params {
		other, known := defaults.Params[name]
		if !known || other != value {
			out.Params[name] = value.Any()
		}
	}
	return out
}

// Core returns the point, which no space has checked.
func (p Point) Core() core.Point {
	out := core.Point{Sequence: p.Sequence, Parts: p.Parts, Params: map[string]core.Value{}}
	for name, value := range p.Params {
		out.Params[name] = valueOf(value)
	}
	return out.Clone()
}

// valueOf gives a real number or a boolean as a name, which a space takes for its own.
func valueOf(given any) core.Value {
	switch given := given.(type) {
	case int64:
		return core.Value{Int: given}
	case []string:
		return core.OrderValue(given...)
	case []any:
		var items []string
		for _, item := range given {
			items = append(items, fmt.Sprint(item))
		}
		return core.OrderValue(items...)
	}
	if given == "" {
		return core.NoText
	}
	return core.Value{Name: fmt.Sprint(given)}
}

// Verifies reports whether the winners have had the built-in check, and so changes to them are to have it.
func (f *File) Verifies() bool {
	evaluator, _ := f.Problem["evaluator"].(map[string]any)
	return evaluator["verify"] != false
}

// Global returns the point of all targets, or nil.
func (f *File) Global() *Point {
	for _, shared := range f.Shared {
		if shared.Group == "" {
			return &shared.Point
		}
	}
	return nil
}
