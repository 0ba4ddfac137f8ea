package toolchain

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// Flags are those of one source.
type Flags struct {
	// Compiler is the words that start the clang that builds it.
	Compiler []string
	// Own are the user's, cleaned.
	Own []string
	// Baseline is the level to beat. Search is the one that candidates start from,
	// whatever that is: a level is written into the IR, where -O0 forbids every pass
	// and -Oz steers each towards size.
	Baseline, Search string
}

// ForBaseline returns the flags of the untuned object.
func (f Flags) ForBaseline() []string { return append(slices.Clone(f.Own), f.Baseline) }

// ForBaselineIR returns flags that make IR, as text, after all of the baseline's passes.
func (f Flags) ForBaselineIR() []string {
	return append(f.ForBaseline(), "-fdiscard-value-names", "-emit-llvm", "-S")
}

// ForBaselineBitcode is [Flags.ForBaselineIR] for bitcode.
func (f Flags) ForBaselineBitcode() []string {
	return append(f.ForBaseline(), "-Xclang", "-no-emit-llvm-uselists", "-fdiscard-value-names", "-emit-llvm", "-c")
}

// ForSearch returns what the front and the back end have in common.
func (f Flags) ForSearch() []string {
	flags := append(slices.Clone(f.Own), f.Search)
	if f.Baseline == "-Ofast" {
		flags = append(flags, "-ffast-math")
	}
	return flags
}

// ForFrontEnd returns flags that make IR which no pass has touched.
func (f Flags) ForFrontEnd() []string {
	return append(f.ForSearch(), "-Xclang", "-disable-llvm-passes", "-Xclang", "-no-emit-llvm-uselists",
		"-fdiscard-value-names", "-emit-llvm", "-c")
}

// ForBackEnd returns flags that make an object of the IR that is named after them.
func (f Flags) ForBackEnd() []string {
	return append(f.ForSearch(), "-Xclang", "-disable-llvm-passes", "-Qunused-arguments", "-c", "-x", "ir")
}

// OfCode returns the user's flags that choose a language, a machine or a kind of code.
func (f Flags) OfCode() []string { return cflags.OfCode(f.Own) }
