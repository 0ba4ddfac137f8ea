package llvm

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// A source is one file, with the flags that it is compiled with.
type source struct {
	// Name is the path from the problem's folder, and Stem that of the exported
	// object without ".o". Argument is what clang is given, in Dir.
	Name, Stem, Dir, Argument string
	Flags                     toolchain.Flags
	Machine                   toolchain.Machine
	// OptFlags go to every opt of an export, and Parts says that one can single
	// out functions.
	OptFlags []string
	Parts    bool
	Includes []recipe.Include
	// IR, BaselineIR and Object are files: the front end's output, that after the baseline's
	// passes, and the baseline itself.
	IR, BaselineIR, Object             string
	IRHash, BaselineIRHash, ObjectHash core.Hash
	Baseline                           object.Size
	// Shares has the bytes that each function adds to the baseline.
	Shares map[string]int64
	// OrderedIR is "", or the file of [survey.OrderedIR].
	OrderedIR string `json:",omitempty"`
	Guards    *guard.Baseline
	// Module is nil unless the source is the module of a link with LTO.
	Module *record.Module `json:",omitempty"`
	// Rest is what the image has beside the object, if that is the module of its link.
	Rest object.Size `json:",omitzero"`
	// Outputs are the objects that the project's own build makes of it.
	Outputs []string
	// Path and the stamp tell it apart in a winners file.
	Path string
	// Inlinable names the functions that get phases of their own.
	Inlinable, Frozen []string
	// Costly names the functions that are too large to search.
	Costly []string `json:",omitempty"`
	// Cold says that a timed program hardly runs it, and so it keeps its baseline.
	Cold bool `json:",omitempty"`
	// Inlined is what the baseline inlines, and Alternatives are what a search may do instead.
	Inlined      phases.Inlined       `json:",omitzero"`
	Alternatives []survey.Alternative `json:",omitempty"`
	// Defined holds the functions and variables of a project's source.
	Defined map[string]bool `json:",omitempty"`
	// Lines counts those of the front end's functions, and CompileTime is the baseline's.
	Lines       int
	CompileTime time.Duration

	// settings and given, the flags from the project or the library, decide Flags.
	settings *settings
	given    []string
	// clang is what the project's compiler says of itself. It is empty outside a project.
	clang toolchain.Compiler
	// orders is nil until [source.useOrders] has read it.
	orders *irtext.UseOrders
	// stamp is "" until [source.takeStamp] has run.
	stamp string
	// sharedSizes holds the results of [appliedSource.sharedSize], by the flags of the outliner.
	sharedSizes map[string]object.Size
	// used is nil, or holds the functions that a project's image could come to call.
	used map[string]bool
	// fault says why it cannot be tuned.
	fault error
}

// untuned returns the way to build the source's baseline.
func (s *source) untuned() recipe.Object {
	o := recipe.Object{
		Dir: s.Dir, Flags: s.Flags, Opt: s.OptFlags, Source: s.Argument, Stem: s.Stem, Frozen: s.Frozen,
		Includes: s.Includes, Inlined: s.Inlined, AfterBaseline: s.Guards != nil && s.Guards.Settled != "",
	}
	if s.Module != nil {
		o.Optimised = s.Module.Optimised
		o.Imports = s.Module.Imports
	}
	return o
}

// useOrders returns the baseline's, or nil if the source's winners do not restore them.
func (s *source) useOrders() (*irtext.UseOrders, error) {
	if s.orders == nil && s.OrderedIR != "" {
		text, err := os.ReadFile(s.OrderedIR)
		if err != nil {
			return nil, err
		}
		s.orders = irtext.ReadUseOrders(string(text))
	}
	return s.orders, nil
}

// setPaths gives each source its path from the deepest folder that holds them all.
func (e *evaluator) setPaths(sources []*source) {
	var usable []string
	for _, s := range sources {
		if s.fault == nil && s.Module == nil {
			usable = append(usable, s.fullPath())
		}
	}
	pathOf := cproject.PathsAmong(usable)
	if e.project != nil {
		pathOf = cproject.PortablePaths(usable, e.setup.Dir)
	}
	for _, s := range sources {
		s.Path = pathOf(s.fullPath())
		if s.Module != nil {
			s.Path = filepath.Base(s.Outputs[0])
		}
	}
}

func (s *source) fullPath() string { return filepath.Clean(paths.Within(s.Dir, s.Argument)) }

// takeStamp returns that of [toolchain.Stamp]. It costs a run of clang, and so is taken only when it is needed.
func (s *source) takeStamp(ctx context.Context) (_ string, err error) {
	if s.stamp == "" {
		root := cmp.Or(strings.TrimSuffix(s.fullPath(), "/"+s.Path), "/")
		s.stamp, err = toolchain.Stamp(ctx, s.Dir, s.Flags, s.Argument, root)
	}
	return s.stamp, err
}
