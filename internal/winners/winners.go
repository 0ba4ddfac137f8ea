// Package winners reads and writes the file that keeps a problem's winners beside
// its sources.
package winners

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

	format  = 1
	maxSize = 64 << 20
	heading = "# Written by attune. 'attune cc' or 'attune rtl --winners' builds with these winners, " +
		"and 'attune run --start' goes on from them.\n"
)

// A File is the whole of one.
type File struct {
	Format int `toml:"format"`
	// LLVM is the version that the winners are for, and Level the one that they start from.
	LLVM  string `toml:"llvm,omitempty"`
	Level string `toml:"level,omitempty"`
	// Image is the one that the winners were tuned for, if they are a project's.
	Image   string   `toml:"image,omitempty"`
	Shared  []Shared `toml:"shared,omitempty"`
	Winners []Winner `toml:"winner,omitempty"`
}

// A Winner is the best point of a target.
type Winner struct {
	Target string `toml:"target"`
	// Baseline says that nothing beat it, and the point is empty.
	Baseline bool `toml:"baseline,omitempty"`
	Point
	Sources []Source `toml:"source,omitempty"`
}

// A Source is a file as it was tuned.
type Source struct {
	// Path is relative to the folder that holds all of the problem's sources.
	Path string `toml:"path"`
	// Stamp is the same in every checkout, and changes with the code.
	Stamp string `toml:"stamp,omitempty"`
	// Level is the -O flag that its phases start from, and Baseline the one to build it
	// with if it has none.
	Level    string   `toml:"level,omitempty"`
	Baseline string   `toml:"baseline,omitempty"`
	OptNone  []string `toml:"optnone,omitempty"`
	// AfterBaseline says that the phases run after all of the compiler's own, and not in their place.
	AfterBaseline bool `toml:"after_baseline,omitempty"`
	// Input, if set, is the stamp of the IR that the phases were checked on. attune cc runs such
	// phases in its own process, and need not check them again on the same IR.
	Input string `toml:"input,omitempty"`
	// WithoutClang says that attune cc's own process generates the very object that clang would.
	WithoutClang bool `toml:"without_clang,omitempty"`
	// Link says that Path is the name of a link's output. With an Input, the winner is for the
	// module that the linker makes for LTO, and without one it holds options for the linker.
	Link bool `toml:"link,omitempty"`
	// The phase inline-as-baseline inlines every call of Inlined, and the callees that InlinedCalls gives a caller.
	Inlined      []string            `toml:"inlined,omitempty"`
	InlinedCalls map[string][]string `toml:"inlined_calls,omitempty"`
	// Imports names what the baseline's module of a link needs other objects and archives to define.
	Imports []string `toml:"imports,omitempty"`
	// Needs names all that the module needed after its phases, and Keeps the functions that its linker is not
	// to drop before them.
	Needs []string `toml:"needs,omitempty"`
	Keeps []string `toml:"keeps,omitempty"`
	// Untouched is set if the winner of a link starts from IR that no pass has touched. It has the
	// path of each source of the module, and says whether its compile is to leave the passes out.
	Untouched map[string]bool `toml:"untouched,omitempty"`
	// Names gives some static functions of that module the names that they have in the baseline's.
	Names map[string]string `toml:"names,omitempty"`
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
		switch {
		case known && other == value:
		case value.Name != "" || value == core.NoText:
			out.Params[name] = value.Name
		default:
			out.Params[name] = value.Int
		}
	}
	return out
}

// Core returns the point, which no space has checked.
func (p Point) Core() core.Point {
	out := core.Point{Sequence: p.Sequence, Parts: p.Parts, Params: map[string]core.Value{}}
	for name, value := range p.Params {
		if number, ok := value.(int64); ok {
			out.Params[name] = core.Value{Int: number}
		} else if value == "" {
			out.Params[name] = core.NoText
		} else {
			out.Params[name] = core.Value{Name: fmt.Sprint(value)}
		}
	}
	return out.Clone()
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

// Text returns the file's content.
func (f *File) Text() ([]byte, error) {
	f.Format = format
	text, err := toml.Marshal(f)
	return append([]byte(heading), text...), err
}

// Read reads the file at a path.
func Read(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a winners file", path, maxSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the winners: %w", err)
	}
	return Parse(path, text)
}

// Parse reads a file's content.
func Parse(path string, text []byte) (*File, error) {
	f := &File{}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		err = toml.Unmarshal(text, f)
	}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		path = fmt.Sprintf("%s:%d", path, line)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %s; export the winners again", path, strings.TrimPrefix(err.Error(), "toml: "))
	case f.Format > format:
		return nil, fmt.Errorf("%s has format %d, and needs a newer attune", path, f.Format)
	case f.Format < 1:
		return nil, fmt.Errorf("%s is no winners file; 'attune export' writes one, named %s", path, Name)
	}
	return f, nil
}
