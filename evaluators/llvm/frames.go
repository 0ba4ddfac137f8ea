package llvm

import (
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
)

// findExtraFrames compiles the baseline's own IR with the engine. LLVM's C API generates code without
// knowing the C library, so a function that calls sqrt, say, can have a larger frame there than clang
// gives it. In a whole program, one such function would have every trial break a guard.
func (s *source) findExtraFrames(e *engine.Engine) error {
	if s.Flags.Baseline != s.Flags.Search {
		return nil // The engine marks the functions for size, and so their frames may well differ.
	}
	a := &appliedSource{source: s, engine: e}
	module, err := a.firstModule(s.untuned(), true)
	if err != nil {
		return err
	}
	a.module = module
	sizes, err := a.sizes(true)
	if err != nil {
		return err
	}
	frames := map[string]int64{}
	for _, f := range sizes.Emitted {
		frames[f.Name] = f.Frame
	}
	s.ExtraFrames = map[string]int64{}
	for _, f := range s.Guards.Functions {
		if frames[f.Name] > f.Frame {
			s.ExtraFrames[f.Name] = frames[f.Name] - f.Frame
		}
	}
	return nil
}

// withoutExtraFrames returns the engine's functions with the frames that clang is expected to give them.
func (s *source) withoutExtraFrames(functions []*guard.Function) []*guard.Function {
	corrected := make([]*guard.Function, len(functions))
	for i, f := range functions {
		corrected[i] = f
		if extra := s.ExtraFrames[f.Name]; extra > 0 {
			copied := *f
			copied.Frame = max(0, f.Frame-extra)
			corrected[i] = &copied
		}
	}
	return corrected
}
