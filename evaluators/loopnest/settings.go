package loopnest

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// settings are the keys of [evaluator].
type settings struct {
	Nest    string           `json:"nest" doc:"matmul, or the path of a C file."`
	Sizes   map[string]int64 `json:"sizes" doc:"Macros for that file; M, N and K for matmul."`
	Type    string           `json:"type" doc:"What the type real stands for: float, or double if unset."`
	CC      string           `json:"cc" doc:"The compiler."`
	CFlags  []string         `json:"cflags" doc:"Its flags."`
	Machine core.Settings    `json:"machine" doc:"Values of vector_bytes, registers, l1, l2 or tlb to assume."`
	Margin  float64          `json:"margin" min:"0" max:"100" doc:"Stop this near to the model's bound."`
	Without []string         `json:"without" doc:"Any of constraints, order and starts, to search without."`
}

func defaultSettings() settings {
	return settings{CC: "cc", CFlags: []string{"-O3", "-march=native"}, Margin: 0.03}
}

// omittable names what the key without may list.
var omittable = []string{"constraints", "order", "starts"}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (e *evaluator) checkSettings(machine model.Machine) error {
	switch {
	case e.Nest == "":
		return setting.Errorf("nest", `is needed: "matmul", or the path of a C file`)
	case e.Type != "" && e.Type != "double" && e.Type != "float":
		return setting.Errorf("type", `must be "double" or "float"`)
	case bits.OnesCount(uint(machine.VectorBytes)) != 1:
		return setting.Errorf("machine.vector_bytes", "must be a power of two")
	case setting.HasSpace(e.setup):
		return setting.Errorf("use", "loopnest has a space of its own; remove [space] and [[param]]")
	case e.Nest == "matmul" && !slices.Equal(slices.Sorted(maps.Keys(e.Sizes)), []string{"K", "M", "N"}):
		return setting.Errorf("sizes", "must have M, N and K, as in: sizes = { M = 1000, N = 1000, K = 1000 }")
	}
	for _, name := range e.Without {
		if !slices.Contains(omittable, name) {
			return setting.Errorf("without", "there is no %q to do without%s", name, usage.Suggest(name, omittable))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Sizes)) {
		if !identifier.MatchString(name) || e.Sizes[name] < 1 {
			return setting.Errorf("sizes", "%q must be a name of C, with a value of at least 1", name)
		}
	}
	return nil
}

func checkMemory(n *nest.Nest, limit int64) error {
	bytes := n.Write.Array.Len() * n.ElementSize()
	for _, a := range n.Params {
		bytes += a.Len() * n.ElementSize()
	}
	if int64(bytes) <= limit*8/10 {
		return nil
	}
	return setting.Errorf("sizes", "the arrays and the check's copy of the result take %s, "+
		"and may have 80%% of the memory cap of %s; make them smaller, or raise memory",
		humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(limit)))
}
