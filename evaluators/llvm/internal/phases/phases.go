// Package phases turns the passes of an installed LLVM into phases.
package phases

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
)

// Every build begins with Prologue, without which some programs do not link,
// and ends with Epilogue, which drops what the phases left unused.
const (
	Prologue = "always-inline"
	Epilogue = "globaldce,constmerge"
)

// Baseline is the phase that puts the baseline's IR, after all of clang's own passes, in
// place of whatever came before. It gives every search a start that keeps the guards.
var Baseline = newPhase("baseline", true)

// ForSize returns the phase that marks functions to be made small, as -Oz does.
func ForSize(functions []string) *Phase {
	var flags []string
	for _, name := range functions {
		flags = append(flags, "-force-attribute="+name+":optsize", "-force-attribute="+name+":minsize")
	}
	return newPhase("forceattrs", true, Run{Pipeline: "forceattrs", Flags: flags})
}

// A Phase is one run of opt, or a few that belong together.
type Phase struct {
	// Name is a pass as opt spells it, then any flags, after spaces.
	Name string
	// Runs are those of opt. A phase that has none sets Attribute, or stands for another.
	Runs      []Run
	Attribute *Attribute `json:",omitempty"`
	WholeOnly bool
	// Decision is set if the phase is about the inlining of one function.
	Decision *Decision `json:",omitempty"`
	// Hash covers what the phase does.
	Hash core.Hash
}

// A Run is one of opt.
type Run struct {
	// Pipeline is the passes within the pass managers that they need.
	Pipeline string
	Flags    []string `json:",omitempty"`
	// Calls gives, for a function, the callees whose calls there are first marked alwaysinline.
	Calls map[string][]string `json:",omitempty"`
	// Optional says that the run does nothing unless some call is marked.
	Optional bool `json:",omitempty"`
}

// Apply runs the phase on the functions of a module that are not marked optnone, with some flags before its own.
func (p *Phase) Apply(m *capi.Module, flags []string) error {
	return p.apply(m, flags, func() error { return nil })
}

// ApplyAsOpt is slower than [Phase.Apply], but gives the very code of the exported Makefile.
func (p *Phase) ApplyAsOpt(m *capi.Module, flags []string) error { return p.apply(m, flags, m.Reload) }

func (p *Phase) apply(m *capi.Module, flags []string, between func() error) error {
	if p.Attribute != nil {
		p.Attribute.apply(m)
	}
	for i, run := range p.Runs {
		isMarked := run.Calls != nil && m.MarkForInlining(run.Calls)
		if run.Optional && !isMarked {
			continue
		}
		if i > 0 {
			if err := between(); err != nil {
				return err
			}
		}
		if err := m.Run(run.Pipeline, slices.Concat(flags, run.Flags)); err != nil {
			return err
		}
	}
	return nil
}

func newPhase(name string, wholeOnly bool, runs ...Run) *Phase {
	texts := []string{}
	for _, run := range runs {
		texts = append(texts, fmt.Sprintf("%q %q %q", run.Pipeline, run.Flags, run.Calls))
	}
	return &Phase{Name: name, Runs: runs, WholeOnly: wholeOnly, Hash: core.HashOf(texts...)}
}
