package loopnest

import (
	"embed"

	"github.com/spf13/cobra"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/record"
)

func init() { evaluators.Register(definition) }

//go:embed templates
var templates embed.FS

var definition = evaluators.Definition{
	Name:     "loopnest",
	Doc:      "Schedules, unrolling, tiles and threads for matrix multiply, or for the affine loops of a C file.",
	Open:     Open,
	Settings: defaultSettings(),
	Export:   "a C file and a Makefile, which for gemm also builds a library to link before your BLAS",

	Probes: []evaluators.Probe{{
		Use: "matrix multiply and loop nests",
		Problem: `
			evaluator = { use = "loopnest", nest = "matmul", sizes = { M = 8, N = 8, K = 8 } }
			objective.minimize = "seconds"`,
	}},
	Templates: []evaluators.Template{
		{Name: "matmul", Doc: "tune matrix multiply", Files: templates},
		{Name: "gemm", Doc: "tune a matrix multiply that links as BLAS", Files: templates},
	},
	Commands: func() []*cobra.Command { return []*cobra.Command{record.Command()} },
}
