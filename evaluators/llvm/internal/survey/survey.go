// Package survey compiles a source with stock tools, and reads what the guards need from the
// results. The evaluator and attune cc both use it, so that they check a winner alike.
package survey

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A Surveyor works with one LLVM. Several goroutines may take surveys with it at once.
type Surveyor struct {
	Registry *phases.Registry
	Library  *capi.Library
}

// A Survey is what is known of a source before any candidate is built.
type Survey struct {
	Machine  toolchain.Machine
	Baseline *Code
	Guards   *guard.Baseline
	// FrontIR is the file with the front end's output.
	FrontIR string
	// Symbols and Definitions are those of that output.
	Symbols     []symtab.Symbol
	Definitions []irtext.Function
	Includes    []recipe.Include
}

// Take surveys an object's source. The files that it writes begin with a prefix.
func (v Surveyor) Take(ctx context.Context, o recipe.Object, prefix string) (*Survey, error) {
	job, err := toolchain.AskDriverOnce(ctx, o.Dir, slices.Concat(o.Flags.Compiler, o.Flags.ForSearch()), o.Source)
	if err != nil {
		return nil, &FlagError{err}
	}
	// A wrapper or a configuration file may add what the command does not show.
	if err := job.CheckInstrumenting(o.Flags.Own); err != nil {
		return nil, &FlagError{err}
	}
	s := &Survey{Machine: job.Machine(), FrontIR: prefix + "-front.ir"}
	s.Baseline, err = v.Baseline(ctx, o, prefix)
	if err != nil {
		return nil, err
	}
	ir, err := os.ReadFile(s.Baseline.IR)
	if err != nil {
		return nil, err
	}
	s.Includes = recipe.FindIncludes(string(ir), o.Dir, job.Values("-I", "-iquote", "-isystem", "-idirafter"))
	if err := s.runFrontEnd(ctx, v, o); err != nil {
		return nil, err
	}
	front, err := v.readIR(s.FrontIR)
	if err != nil {
		return nil, err
	}
	before := front.Symbols()
	s.Definitions = front.Functions()
	for _, symbol := range before {
		if symbol.Name == "llvm.coro.id" {
			return nil, errors.New("it has coroutines, which need passes that attune leaves out")
		}
	}
	s.Symbols = before
	s.Guards = guard.NewBaseline(before, s.Baseline.Symbols, s.Baseline.Functions, s.Machine.ReturnAddress())
	s.Guards.OutlinedCalls = s.Baseline.outlinedCalls
	s.Guards.NoteImports(s.Baseline.imports)
	if err := findLoops(ctx, o, s.Guards, prefix+".yaml"); err != nil {
		return nil, err
	}
	if o.Flags.Baseline == "-O0" {
		// Nothing sizes objects at that level, so there is no such check to lose.
		s.Guards.Settled = ""
	}
	return s, nil
}

// A FlagError is the fault of a source's flags, and not of its code.
type FlagError struct{ error }

// runFrontEnd leaves out debug information, which changes no size. The export keeps it; the
// search is several times faster without.
func (s *Survey) runFrontEnd(ctx context.Context, v Surveyor, o recipe.Object) error {
	flags := append(o.Flags.ForFrontEnd(), "-g0")
	if s.Includes != nil {
		flags = append(flags, "-S")
	}
	if err := compile(ctx, o, flags, s.FrontIR); err != nil {
		return err
	}
	if o.IsIR() {
		if err := v.rewriteAsText(o, s.FrontIR); err != nil {
			return err
		}
	}
	if s.Includes == nil {
		return nil
	}
	return errors.Join(s.findIncludesAnywhere(o.Dir, s.FrontIR), s.findIncludesAnywhere(o.Dir, s.Baseline.IR))
}

func (s *Survey) findIncludesAnywhere(dir, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	ir := string(content)
	for _, include := range s.Includes {
		ir = include.Absolute(ir, dir)
	}
	return os.WriteFile(path, []byte(ir), 0o666)
}

func compile(ctx context.Context, o recipe.Object, flags []string, output string) error {
	_, err := cproject.Output(ctx, o.Dir, slices.Concat(o.Flags.Compiler, flags, []string{o.Source, "-o", output})...)
	return err
}

// Frozen names the functions that phases can single out, and that the source forbids to optimise.
func (s *Survey) Frozen() (names []string) {
	for _, f := range s.Definitions {
		if f.Frozen && recipe.Nameable(f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Inlinable names those that a decision may be about.
func (s *Survey) Inlinable() (names []string) {
	for _, f := range s.Definitions {
		if f.Inlinable && !f.Frozen && recipe.Nameable(f.Name) && !slices.Contains(s.Guards.Unlinkable, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// WithFewerCallsOfItself names the functions that call themselves in the baseline, but from fewer places than in the source.
func (s *Survey) WithFewerCallsOfItself() (names []string) {
	before := callsByName(s.Symbols)
	for _, f := range s.Guards.Functions {
		isOther := func(call symtab.Call) bool { return call.Callee != f.Name }
		was := slices.DeleteFunc(slices.Clone(before[f.Name]), isOther)
		if left := slices.DeleteFunc(slices.Clone(f.Calls), isOther); len(left) > 0 && len(left) < len(was) {
			names = append(names, f.Name)
		}
	}
	return names
}
