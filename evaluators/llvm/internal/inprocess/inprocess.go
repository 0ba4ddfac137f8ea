// Package inprocess builds a winner as cheaply as it can be built: clang makes IR, all phases run
// on one module in this process, and then code is generated.
//
// The search and the exported Makefile write the IR out after each phase, which puts its use lists
// in one order. That costs more than the phases do, so it is left out here, and the code can differ
// a little. The search therefore builds its finalists in this way too, and reports that code.
package inprocess

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/internal/winners"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// FirstIRFlags returns the flags with which clang makes the IR that an object's phases start from.
func FirstIRFlags(o recipe.Object) []string {
	if o.Steps().AfterBaseline {
		return o.Flags.ForBaselineBitcode()
	}
	return o.Flags.ForFrontEnd()
}

// FirstIR returns that IR.
func FirstIR(ctx context.Context, o recipe.Object) ([]byte, error) {
	switch {
	case o.Optimised != "" && o.Steps().AfterBaseline:
		return os.ReadFile(o.Optimised)
	case o.Optimised != "":
		return os.ReadFile(o.Source)
	}
	command := slices.Concat(o.Flags.Compiler, FirstIRFlags(o), []string{o.Source, "-o", "-"})
	ir, err := cproject.Output(ctx, o.Dir, command...)
	return []byte(ir), err
}

// Apply runs an object's phases on its first IR, and returns bitcode.
func Apply(library *capi.Library, ir []byte, o recipe.Object) ([]byte, error) {
	return apply(library, ir, o, func(*capi.Module) {})
}

// ApplyInStages also returns the IR after the last phase on the whole module.
func ApplyInStages(library *capi.Library, ir []byte, o recipe.Object) (middle, last []byte, err error) {
	last, err = apply(library, ir, o, func(m *capi.Module) { middle = m.Bitcode() })
	return middle, last, err
}

func apply(library *capi.Library, ir []byte, o recipe.Object, inTheMiddle func(*capi.Module)) ([]byte, error) {
	m, err := library.Parse(ir)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if err := m.UseOwnMachine(); err != nil {
		return nil, err
	}
	keepImports(m, o.Imports)
	r := &runner{module: m, flags: cflags.OfLLVM(o.Flags.Own)}
	whole, rest := o.Steps().Split()
	r.prepare(o)
	r.runPhases(whole)
	inTheMiddle(m)
	r.runPhases(rest)
	r.runParts(o)
	r.run(phases.Epilogue)
	if r.err == nil {
		r.err = m.Verify()
	}
	if r.err != nil {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: "a phase failed", Output: r.err.Error()}
	}
	m.AppendAssembly(fmt.Sprintf(".ident %q\n", winners.Mark))
	return m.Bitcode(), nil
}

// keepImports has the object of a link name all that the baseline's module does. The linker then
// takes the same members from archives, with their constructors and their strong symbols.
func keepImports(m *capi.Module, imports []string) {
	var lines strings.Builder
	for _, name := range slices.Sorted(slices.Values(imports)) {
		if recipe.Nameable(name) {
			fmt.Fprintf(&lines, ".globl %s\n", name)
		}
	}
	m.AppendAssembly(lines.String())
}

// WithImports returns the IR of a link's baseline, which names its imports as a winner would.
func WithImports(library *capi.Library, o recipe.Object) ([]byte, error) {
	ir, err := os.ReadFile(o.Optimised)
	if err != nil {
		return nil, err
	}
	m, err := library.Parse(ir)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	keepImports(m, o.Imports)
	return m.Bitcode(), nil
}

// A runner runs passes on a module, until one fails.
type runner struct {
	module *capi.Module
	flags  []string
	err    error
}

func (r *runner) run(pipeline string) {
	if r.err == nil {
		r.err = r.module.Run(pipeline, r.flags)
	}
}

// unfrozen returns the functions that the source does not forbid to optimise.
func (r *runner) unfrozen() []capi.Function {
	return slices.DeleteFunc(r.module.Functions(), func(f capi.Function) bool { return f.Has("optnone") })
}

func (r *runner) prepare(o recipe.Object) {
	if o.Optimised != "" {
		r.run("globaldce")
	}
	r.run(phases.Prologue)
	if o.MarksForSize(o.Steps().AfterBaseline) {
		for _, f := range r.unfrozen() {
			f.Add("optsize")
			f.Add("minsize")
		}
	}
}

func (r *runner) runPhases(sequence []*phases.Phase) {
	for _, phase := range sequence {
		if r.err == nil {
			r.err = phase.Apply(r.module, r.flags)
		}
	}
}

// runParts hides the other functions from each step, behind optnone.
func (r *runner) runParts(o recipe.Object) {
	hidden := map[string]capi.Function{}
	for _, f := range r.unfrozen() {
		f.Add("optnone")
		hidden[f.Name] = f
	}
	for _, step := range o.PartSteps() {
		var shown []capi.Function
		for _, name := range step.Functions {
			if f, exists := hidden[name]; exists {
				f.Remove("optnone")
				shown = append(shown, f)
			}
		}
		if step.WholeOnly {
			r.err = fmt.Errorf("the phase %q cannot run on one function", step.Name)
		}
		if r.err == nil {
			r.err = step.Apply(r.module, r.flags)
		}
		for _, f := range shown {
			f.Add("optnone")
		}
	}
	for _, f := range hidden {
		f.Remove("optnone")
	}
}
