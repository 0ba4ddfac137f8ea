package phases

import "slices"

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

// Extras returns those for speed or for size, with the options that this LLVM has.
func (r *Registry) Extras(speed, arm bool) Extras {
	extras := Extras{slices.Clone(sizeExtras), sizeOptions, sizeStarts}
	if speed {
		extras = Extras{slices.Clone(speedExtras), speedOptions, speedStarts()}
	}
	if speed && arm {
		extras.Options = slices.Concat(extras.Options, armOptions)
	}
	for _, start := range extras.Starts {
		extras.Phases = append(extras.Phases, start.Sequence...)
	}
	extras.Options = r.known(extras.Options)
	return extras
}

// known returns the options that this LLVM has.
func (r *Registry) known(options []Option) []Option {
	return slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return !r.Flags[o.Flag] })
}
