// Package phases turns the passes of an installed LLVM into phases.
package phases

import (
	"github.com/attune/attune/core"
)

// Every build begins with Prologue, without which some programs do not link,
// and ends with Epilogue, which drops what the phases left unused.
const (
	Prologue = "always-inline"
	Epilogue = "globaldce,constmerge"
)

// Baseline is the phase that puts the baseline's IR, after all of clang's own passes, in
// place of whatever came before. It gives every search a start that keeps the guards.
var Baseline = newPhase("baseline", "", nil, true)

// ForSize returns the phase that marks functions to be made small, as -Oz does.
func ForSize(functions []string) *Phase {
	var flags []string
	for _, name := range functions {
		flags = append(flags, "-force-attribute="+name+":optsize", "-force-attribute="+name+":minsize")
	}
	return newPhase("forceattrs", "forceattrs", flags, true)
}

// A Phase is one run of opt.
type Phase struct {
	// Name is a pass as opt spells it, then any flags, after spaces.
	Name string
	// Pipeline is the pass within the pass managers that it needs.
	Pipeline  string
	Flags     []string
	WholeOnly bool
	// Part is the function that the phase is about, if it is about one.
	Part string
	// Hash covers what the phase does.
	Hash core.Hash

	// calls is as in [Inlined].
	calls map[string][]string
}

func newPhase(name, pipeline string, flags []string, wholeOnly bool) *Phase {
	return &Phase{
		Name:      name,
		Pipeline:  pipeline,
		Flags:     flags,
		WholeOnly: wholeOnly,
		Hash:      core.HashOf(append([]string{pipeline}, flags...)...),
	}
}
