package ga

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "ga",
	Doc:  "A genetic algorithm, on eaopt.",
	New:  func() core.Strategy { return New() },
}
