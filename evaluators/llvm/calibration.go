package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A trial generates code for each function alone, and only for those that have changed. A calibration
// is how that differs from the truth on the baseline's own IR. Trials are corrected by as much, and a
// winner is confirmed on the whole object.
type calibration struct {
	// shared is what the functions gain by being in one object, mostly from the outliner. It is negative.
	shared object.Size
	// extraFrames has the bytes that the engine adds to some frames. LLVM's C API generates code without
	// knowing the C library, so a function that calls sqrt, say, can have a larger frame there than clang
	// gives it. In a whole program, one such function would have every trial break a guard.
	extraFrames map[string]int64
}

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

// estimate returns what the source compiles to.
func (a *appliedSource) estimate() (*engine.Sizes, error) {
	sizes, err := a.sizesOf(a.module, a.options)
	if err != nil {
		return nil, err
	}
	c, err := a.calibrate()
	if err != nil {
		return nil, err
	}
	sizes.Total = sizes.Total.Plus(c.shared)
	sizes.Emitted = c.correctFrames(sizes.Emitted)
	return sizes, nil
}

func (a *appliedSource) sizesOf(m *engine.Module, options []string) (*engine.Sizes, error) {
	if a.needsWholeObject() {
		return a.engine.SizeTogether(m, options)
	}
	return a.engine.SizeByFunction(m, options)
}

// calibrate returns the calibration for the point's options of the outliner. Its other options matter little.
func (a *appliedSource) calibrate() (*calibration, error) {
	options := slices.DeleteFunc(slices.Clone(a.options), func(flag string) bool { return !phases.IsForOutliner(flag) })
	key := fmt.Sprint(options)
	if known := a.calibrations[key]; known != nil {
		return known, nil
	}
	c := &calibration{}
	baseline, err := a.firstModule(a.untuned(), true)
	if err != nil {
		return nil, err
	}
	apart, err := a.sizesOf(baseline, options)
	if err != nil {
		return nil, err
	}
	if a.Flags.Baseline == a.Flags.Search { // Otherwise the frames may well differ.
		c.extraFrames = extraFrames(a.Guards.Functions, apart.Emitted)
	}
	if sharesCode(a.Machine) {
		whole, err := a.engine.SizeTogether(baseline, options)
		if err != nil {
			return nil, err
		}
		c.shared = whole.Total.Minus(apart.Total)
	}
	if a.calibrations == nil {
		a.calibrations = map[string]*calibration{}
	}
	a.calibrations[key] = c
	return c, nil
}

func extraFrames(clangs, engines []*guard.Function) map[string]int64 {
	frames := map[string]int64{}
	for _, f := range engines {
		frames[f.Name] = f.Frame
	}
	extra := map[string]int64{}
	for _, f := range clangs {
		if frames[f.Name] > f.Frame {
			extra[f.Name] = frames[f.Name] - f.Frame
		}
	}
	return extra
}

// correctFrames returns the engine's functions with the frames that clang is expected to give them.
func (c *calibration) correctFrames(functions []*guard.Function) []*guard.Function {
	corrected := slices.Clone(functions)
	for i, f := range functions {
		if extra := c.extraFrames[f.Name]; extra > 0 {
			copied := *f
			copied.Frame = max(0, f.Frame-extra)
			corrected[i] = &copied
		}
	}
	return corrected
}
