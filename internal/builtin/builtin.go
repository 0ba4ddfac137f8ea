// Package builtin is the table of the strategies and evaluators that attune is built with.
// Each registers its definition when it is imported, so a new one needs one line here.
package builtin

import (
	_ "github.com/attune/attune/evaluators/command"
	_ "github.com/attune/attune/evaluators/gcc"
	_ "github.com/attune/attune/evaluators/llvm"
	_ "github.com/attune/attune/evaluators/loopnest"
	_ "github.com/attune/attune/evaluators/project"
	_ "github.com/attune/attune/evaluators/rtl"
	_ "github.com/attune/attune/evaluators/table"
	_ "github.com/attune/attune/strategies/anneal"
	_ "github.com/attune/attune/strategies/astar"
	_ "github.com/attune/attune/strategies/auto"
	_ "github.com/attune/attune/strategies/ce"
	_ "github.com/attune/attune/strategies/cmaes"
	_ "github.com/attune/attune/strategies/de"
	_ "github.com/attune/attune/strategies/exhaustive"
	_ "github.com/attune/attune/strategies/ga"
	_ "github.com/attune/attune/strategies/hill"
	_ "github.com/attune/attune/strategies/mlga"
	_ "github.com/attune/attune/strategies/nsga2"
	_ "github.com/attune/attune/strategies/permute"
	_ "github.com/attune/attune/strategies/pso"
	_ "github.com/attune/attune/strategies/random"
	_ "github.com/attune/attune/strategies/tpe"
)
