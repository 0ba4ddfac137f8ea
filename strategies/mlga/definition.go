package mlga

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "mlga",
	Doc:  "A genetic algorithm for each target, then each group, then all targets together.",
	New:  func() core.Strategy { return New() },
}
