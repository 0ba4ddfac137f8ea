package loopnest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// nameOfBLAS matches those that the export's library defines.
var nameOfBLAS = regexp.MustCompile(`^(scipy_)?(cblas_[sd]gemm|[sd]gemm_)(64_)?$`)

func (s settings) openGemm(setup core.Setup, machine model.Machine) (core.Evaluator, error) {
	others := strings.ToLower(s.Others)
	switch {
	case others != "" && others != "general" && others != "blas":
		return nil, setting.Errorf("others", `must be "general" or "blas"`)
	case others == "blas" && s.BLAS == "":
		return nil, setting.Errorf("others", `needs a library, as in: blas = "libopenblas.so.0"`)
	case nameOfBLAS.MatchString(s.Name):
		return nil, setting.Errorf("name", "the export's library already has the names of BLAS; choose another, such as my_gemm")
	}
	// The export chooses its instructions when it runs, which -march=native would defeat.
	if given, _ := setup.Settings.Split("cflags"); len(given) == 0 {
		s.CFlags = []string{"-O2"}
	}
	s.CFlags = s.withOpenMP(s.CFlags)
	// A name without a folder is for the dynamic linker to find.
	if strings.Contains(s.BLAS, "/") {
		s.BLAS = paths.Within(setup.Dir, s.BLAS)
	}
	element := cmp.Or(s.Type, "double")
	return gemm.New(gemm.Config{
		Toolchain: toolchain.Toolchain{Setup: setup, CC: s.CC, CFlags: s.CFlags}, Machine: machine,
		Name: cmp.Or(s.Name, "attune_"+kernel.Letter(element)+"gemm"), Real: element,
		Shapes: s.Shapes, Instructions: s.Instructions, BLAS: s.BLAS, PassesOthers: others == "blas", Threads: s.Threads,
	})
}
