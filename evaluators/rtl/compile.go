// Package rtl is attune's own compiler from C to ARM. It keeps one form of a function,
// register transfer lists, on which any of 15 phases can run at any time.
package rtl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
	"github.com/attune/attune/evaluators/rtl/internal/front"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
	"github.com/attune/attune/evaluators/rtl/internal/libc"
	"github.com/attune/attune/evaluators/rtl/internal/link"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
)

// An order of phases is their letters, or one of these.
const (
	// Batch is the baseline: a fixed order, repeated until nothing changes.
	Batch = "batch"
	// None takes only the compulsory steps.
	None = "none"
)

// Options are a compiler's flags.
type Options struct {
	// Dir is the folder that other names are relative to.
	Dir      string
	Includes []string
	// Defines are NAME or NAME=VALUE.
	Defines []string
}

// Check refuses invalid options, or an invalid order of phases.
func (o Options) Check(order string) (err error) {
	for _, define := range o.Defines {
		err = errors.Join(err, front.CheckDefine(define))
	}
	if order == Batch || order == None {
		return err
	}
	return errors.Join(err, phases.Check(order))
}

// A Program is C as the front end leaves it.
type Program struct {
	ir *ir.Program
	// files are its sources and their headers.
	files []string
}

// Compile reads the files of a program. A fault in them is reported with its place.
func Compile(files []string, o Options) (*Program, error) {
	if err := o.Check(""); err != nil {
		return nil, err
	}
	// The library takes about as long, and is needed next.
	go libc.Unit() //nolint:errcheck // Its result is kept.
	read := map[string]bool{}
	p, err := front.Compile(files, front.Options{
		Dir:      o.Dir,
		Includes: o.Includes,
		Defines:  o.Defines,
		Library:  libc.Files,
		Read:     func(path string) { read[path] = true },
	})
	if err != nil {
		return nil, err
	}
	return &Program{p, slices.Sorted(maps.Keys(read))}, nil
}

// An Executable is a linked program.
type Executable struct {
	// ELF is the file.
	ELF []byte

	linked *link.Executable
	states []*ir.Function
}

// Build applies an order of phases to each function, and links them. A function that has
// steps takes those instead: each is a phase's letter or an edit, as a winners file has them.
func (p *Program) Build(order string, steps map[string][]string) (_ *Executable, err error) {
	if err := (Options{}).Check(order); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		if _, err := p.find(name); err != nil {
			return nil, err
		}
	}
	states := make([]*ir.Function, len(p.ir.Functions))
	for i, f := range p.ir.Functions {
		own, given := steps[f.Name]
		if !given {
			states[i] = apply(f, order)
			continue
		}
		states[i], err = replay(f, own)
		if err != nil {
			return nil, err
		}
	}
	return p.finish(states)
}

func (p *Program) finish(states []*ir.Function) (*Executable, error) {
	code := make([]*emit.Code, len(states))
	for i, f := range states {
		code[i] = emit.Finish(f)
	}
	linked, err := p.link(code)
	if err != nil {
		return nil, err
	}
	return &Executable{linked.ELF, linked, states}, nil
}

func apply(f *ir.Function, order string) *ir.Function {
	switch order {
	case Batch:
		f, _ = phases.Batch(f)
		return f
	case None:
		return f
	}
	return phases.Sequence(f, order)
}

// link takes the code of each function, in their order.
func (p *Program) link(code []*emit.Code) (*link.Executable, error) {
	library, err := libc.Unit()
	if err != nil {
		return nil, fmt.Errorf("attune's own library does not compile: %w", err)
	}
	bySymbol := make(map[ir.Sym]*emit.Code, len(code))
	for _, c := range code {
		bySymbol[p.ir.Symbols.Find(c.Final.Name)] = c
	}
	return link.Link(link.Unit{Program: p.ir, Code: func(sym ir.Sym) *emit.Code { return bySymbol[sym] }}, library)
}

// Listing returns the program's own code, as addresses, words and assembly.
func (x *Executable) Listing() string { return x.linked.Listing() }

// RTL returns the functions as their last phase left them.
func (x *Executable) RTL() string {
	texts := make([]string, len(x.states))
	for i, f := range x.states {
		texts[i] = f.String()
	}
	return strings.Join(texts, "\n")
}

// find returns the index of a function.
func (p *Program) find(name string) (int, error) {
	var names []string
	for i, f := range p.ir.Functions {
		names = append(names, f.Name)
		if f.Name == name {
			return i, nil
		}
	}
	return 0, fmt.Errorf("the program has no function %q%s", name, usage.Suggest(name, names))
}
