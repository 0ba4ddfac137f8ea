package loopnest

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
)

// settings are the keys of [evaluator].
type settings struct {
	Nest    string           `json:"nest" doc:"gemm, matmul, or the path of a C file."`
	Name    string           `json:"name" doc:"A name for the exported function and its file."`
	Sizes   map[string]int64 `json:"sizes" doc:"Macros or integer variables of that file; M, N and K for matmul."`
	Type    string           `json:"type" doc:"What the type real stands for: float, or double if unset."`
	CC      string           `json:"cc" doc:"The compiler."`
	CFlags  []string         `json:"cflags" doc:"Its flags."`
	Threads int              `json:"threads" min:"1" max:"1024" doc:"The threads of OpenMP that the code is to use."`
	Reorder bool             `json:"reorder" doc:"Allow floating-point sums to add their terms in another order."`
	Machine core.Settings    `json:"machine" doc:"Values of vector_bytes, registers, l1, l2 or tlb to assume."`
	Margin  float64          `json:"margin" min:"0" max:"100" doc:"Stop this near to the model's bound."`
	Without []string         `json:"without" doc:"Any of constraints, order and starts, to search without."`

	Shapes       gemm.Shapes `json:"shapes" doc:"For gemm: each [M, N, K], or table, that gets a kernel of its own."`
	BLAS         string      `json:"blas" doc:"For gemm: the shared library to beat."`
	Others       string      `json:"others" doc:"For gemm: general, or blas to leave all other shapes to that library."`
	Instructions []string    `json:"instructions" doc:"For gemm: any of avx512, avx2, neon and plain, to tune for."`
}

func defaultSettings() settings {
	return settings{CC: "cc", CFlags: []string{"-O3", "-march=native"}, Threads: 1, Reorder: true, Margin: 0.03}
}

// omittable names what the key without may list.
var omittable = []string{"constraints", "order", "starts"}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (s settings) check(setup core.Setup, machine model.Machine) error {
	switch {
	case s.Nest == "":
		return setting.Errorf("nest", `is needed: "gemm", "matmul", or the path of a C file`)
	case s.Type != "" && s.Type != "double" && s.Type != "float":
		return setting.Errorf("type", `must be "double" or "float"`)
	case s.Name != "" && !identifier.MatchString(s.Name):
		return setting.Errorf("name", "must be a name of C: letters, digits and _")
	case bits.OnesCount(uint(machine.VectorBytes)) != 1:
		return setting.Errorf("machine.vector_bytes", "must be a power of two")
	case setting.HasSpace(setup):
		return setting.Errorf("use", "loopnest has a space of its own; remove [space] and [[param]]")
	case s.Nest == "matmul" && !slices.Equal(slices.Sorted(maps.Keys(s.Sizes)), []string{"K", "M", "N"}):
		return setting.Errorf("sizes", "must have M, N and K, as in: sizes = { M = 1000, N = 1000, K = 1000 }")
	}
	if err := s.checkKeysOfNest(setup); err != nil {
		return err
	}
	for _, name := range s.Without {
		if !slices.Contains(omittable, name) {
			return setting.Errorf("without", "there is no %q to do without%s", name, usage.Suggest(name, omittable))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Sizes)) {
		if !identifier.MatchString(name) || s.Sizes[name] < 0 || s.Sizes[name] == 0 && s.Nest == "matmul" {
			return setting.Errorf("sizes", "%q must be a name of C, with a value that is not negative, or for matmul at least 1", name)
		}
	}
	return nil
}

// checkKeysOfNest refuses those that would have no effect.
func (s settings) checkKeysOfNest(setup core.Setup) error {
	keys, advice := []string{"shapes", "blas", "others", "instructions"}, `is only for nest = "gemm"`
	if s.Nest == "gemm" {
		keys = []string{"sizes", "reorder", "margin", "without"}
		advice = `is not for nest = "gemm", which takes shapes, as in: shapes = [[64, 64, 64]]`
	}
	misplaced, _ := setup.Settings.Split(keys...)
	if len(misplaced) > 0 {
		return setting.Errorf(slices.Min(slices.Collect(maps.Keys(misplaced))), "%s", advice)
	}
	return nil
}
