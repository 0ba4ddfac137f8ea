package phases

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// An Option is a flag of the code generator that the search may set.
type Option struct {
	Flag string
	// Values are those to try beside LLVM's own choice.
	Values []string
}

// Extras are what a search may use beside the baseline's phases. Some may be
// unknown to one LLVM.
type Extras struct {
	Phases  []string
	Options []Option
	// Starts are sequences to try first.
	Starts []Start
}

// A Start is a sequence, with values for some options.
type Start struct {
	Sequence []string
	Options  map[string]string
}

// SpeedExtras returns those for speed on a machine.
func (r *Registry) SpeedExtras(machine toolchain.Machine) Extras {
	extras := Extras{slices.Clone(speedExtras), speedOptions, speedStarts()}
	if cproject.IsBareARM(machine.Triple) {
		extras.Options = slices.Concat(extras.Options, armOptions)
	}
	return r.complete(extras, machine)
}

// complete adds the phases of the starts, and leaves out the options that this LLVM or machine lacks.
func (r *Registry) complete(extras Extras, machine toolchain.Machine) Extras {
	for _, start := range extras.Starts {
		extras.Phases = append(extras.Phases, start.Sequence...)
	}
	extras.Options = slices.DeleteFunc(slices.Clone(extras.Options), func(o Option) bool {
		return !r.Flags[o.Flag] || strings.Contains(o.Flag, "x86-") && !machine.IsX86()
	})
	return extras
}
