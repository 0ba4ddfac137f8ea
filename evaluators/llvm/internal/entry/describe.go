package entry

import (
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/mend"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/verify"
	"github.com/attune/attune/internal/winners"
)

// Tuned is what is known of a source that has been built with its winner.
type Tuned struct {
	// Flags are the user's.
	Flags []string
	// First and Middle are the stamps of its IR, before any phase and after those on the whole.
	First, Middle irtext.Stamps
	Inlined       phases.Inlined
	// Saves has the bytes by which each function is smaller than in the baseline.
	Saves map[string]int64
}

// Describe fills in a source of the winners file from its build, and returns what its entries are made from. It
// takes the IR by which attune cc is to know the source, and the functions' shares of the baseline.
func Describe(library *capi.Library, b mend.Built, first []byte, baseline map[string]int64, to *winners.Source) (t Tuned, err error) {
	to.Stamp = ""
	to.OptNone = b.Recipe.Frozen
	to.AfterBaseline = b.Recipe.AfterBaseline
	to.Placed = b.Guards.Placed
	last, err := os.ReadFile(b.IR)
	if err != nil {
		return t, err
	}
	if to.Link {
		to.Needs, err = inprocess.Imports(library, last)
		slices.Sort(to.Needs)
	} else if to.InProcess {
		object, failure := inprocess.GenerateWithoutClang(library, last, b.Recipe)
		to.WithoutClang = failure == nil && core.HashOf(object) == b.Hash
	}
	if err != nil {
		return t, err
	}

	t = Tuned{Flags: b.Recipe.Flags.Own, Saves: Saves(baseline, b.Shares)}
	if slices.ContainsFunc(b.Recipe.Steps().Phases, func(p *phases.Phase) bool { return p.Name == phases.InlineAsBaselineName }) {
		t.Inlined = b.Recipe.Inlined
	}
	t.First, err = Stamps(library, first)
	if err != nil {
		return t, err
	}
	t.Middle, err = verify.Stamps(library, b.Middle)
	return t, err
}
