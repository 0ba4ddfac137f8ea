package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// sharesCode reports whether the code generator may work across functions. At
// -Oz, those for ARM and RISC-V outline common code and merge globals.
func sharesCode(m toolchain.Machine) bool {
	return !m.IsX86() || slices.ContainsFunc(m.Flags, phases.IsForOutliner)
}

// needsWholeObject reports whether no estimate will do. Only the whole object shows which constants a placed
// function refers to, and with IPRA the code of a function depends on that of its callees.
func (s *source) needsWholeObject() bool {
	usesIPRA := slices.ContainsFunc(s.Machine.Flags, func(flag string) bool { return strings.Contains(flag, "ipra") })
	return s.Guards.PlacesCode() || usesIPRA
}

// estimate returns what the source compiles to. It generates code for each function alone, and only for
// those that have changed. A winner is confirmed on the whole object.
func (a *appliedSource) estimate() (*engine.Sizes, error) {
	if a.needsWholeObject() {
		return a.engine.SizeTogether(a.module, a.options)
	}
	sizes, err := a.engine.SizeByFunction(a.module, a.options)
	if err != nil || !sharesCode(a.Machine) {
		return sizes, err
	}
	shared, err := a.sharedSize()
	sizes.Total = sizes.Total.Minus(shared)
	return sizes, err
}

// sharedSize returns what the functions gain by being in one object, mostly from the outliner. It is taken on the
// baseline's own IR, with the point's options for the outliner. Its other options matter little.
func (a *appliedSource) sharedSize() (object.Size, error) {
	options := slices.DeleteFunc(slices.Clone(a.options), func(flag string) bool { return !phases.IsForOutliner(flag) })
	key := fmt.Sprint(options)
	if known, ok := a.sharedSizes[key]; ok {
		return known, nil
	}
	baseline, err := a.firstModule(a.untuned(), true)
	if err != nil {
		return object.Size{}, err
	}
	apart, err := a.engine.SizeByFunction(baseline, options)
	if err != nil {
		return object.Size{}, err
	}
	whole, err := a.engine.SizeTogether(baseline, options)
	if err != nil {
		return object.Size{}, err
	}
	if a.sharedSizes == nil {
		a.sharedSizes = map[string]object.Size{}
	}
	a.sharedSizes[key] = apart.Total.Minus(whole.Total)
	return a.sharedSizes[key], nil
}
