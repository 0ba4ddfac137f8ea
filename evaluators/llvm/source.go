package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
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
	Guards                             *guard.Baseline
	// Module is nil unless the source is the module of a link with LTO.
	Module *record.Module `json:",omitempty"`
	// Rest is what the image has beside the object, if that is the module of its link.
	Rest object.Size `json:",omitzero"`
	// Outputs are the objects that the project's own build makes of it.
	Outputs []string
	// Path and Stamp tell it apart in a winners file.
	Path, Stamp string
	// Inlinable names the functions that get phases of their own.
	Inlinable, Frozen []string
	// These three are set for a project's source. Defined holds its own functions and variables.
	Defined map[string]bool `json:",omitempty"`
	Inlined phases.Inlined  `json:",omitzero"`
	// ExtraFrames has the bytes that the engine adds to some of the baseline's frames.
	ExtraFrames map[string]int64 `json:",omitempty"`

	// settings and given, the flags from the project or the library, decide Flags.
	settings *settings
	given    []string
	// clang is what the project's compiler says of itself. It is empty outside a project.
	clang toolchain.Compiler
	// survey is there while the plan is made.
	survey *survey.Survey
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

// compileAll compiles the sources, and leaves each one's fault with it.
func (e *evaluator) compileAll(ctx context.Context, sources []*source, registry *phases.Registry) {
	e.setPaths(sources)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range sources {
		group.Go(func() error {
			if s.fault == nil {
				s.fault = e.resolveFlags(ctx, s)
			}
			if s.fault == nil {
				s.fault = e.compile(ctx, s, e.scratch(fmt.Sprint(i)))
			}
			return nil
		})
	}
	_ = group.Wait() // The faults are reported in the sources' order.
	for _, s := range sources {
		s.OptFlags, s.Parts = recipe.OptFlags(s.Machine, registry)
		if s.fault == nil {
			s.fault = e.inspect(s)
		}
		s.survey = nil
	}
}

// compile writes the source's files, whose names begin with a prefix.
func (e *evaluator) compile(ctx context.Context, s *source, prefix string) error {
	found, err := survey.Take(ctx, e.Tools, s.untuned(), prefix)
	if _, ofFlags := errors.AsType[*survey.FlagError](err); ofFlags && s.Outputs == nil {
		return setting.Errorf("cflags", "%v", err)
	}
	if err != nil {
		return err
	}
	s.survey = found
	s.Machine = found.Machine
	s.Includes = found.Includes
	s.Guards = found.Guards
	s.IR = found.FrontIR
	s.BaselineIR = found.Baseline.IR
	s.Object = found.Baseline.Object
	s.Baseline = found.Baseline.Size
	s.ObjectHash = found.Baseline.Hash
	if e.project != nil {
		if err := e.fitToImage(s, found); err != nil {
			return err
		}
	}
	root := cmp.Or(strings.TrimSuffix(s.fullPath(), "/"+s.Path), "/")
	s.Stamp, err = toolchain.Stamp(ctx, s.Dir, s.Flags, s.Argument, root)
	return err
}

// inspect hashes the source's IR, and finds the functions that phases may single out.
func (e *evaluator) inspect(s *source) error {
	front, err := os.ReadFile(s.IR)
	if err != nil {
		return err
	}
	optimised, err := os.ReadFile(s.BaselineIR)
	if err != nil {
		return err
	}
	s.IRHash = core.HashOf(front)
	s.BaselineIRHash = core.HashOf(optimised)
	engine, err := e.engine(s, true)
	if err != nil {
		return err
	}
	start, err := engine.Start(s.IRHash, func() ([]byte, error) { return front, nil })
	if err != nil {
		return err
	}
	for _, f := range start.Functions() {
		switch {
		case !recipe.Nameable(f.Name):
		case f.Frozen:
			s.Frozen = append(s.Frozen, f.Name)
		case f.Inlinable && !slices.Contains(s.Guards.Unlinkable, f.Name) && (s.used == nil || s.used[f.Name]):
			s.Inlinable = append(s.Inlinable, f.Name)
		}
	}
	if e.project == nil {
		return nil
	}
	s.Inlined = findInlined(start.Functions(), s.survey)
	s.Inlined.ByLinker = s.Module != nil
	return s.findExtraFrames(engine)
}
