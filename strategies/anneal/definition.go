package anneal

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "anneal",
	Doc:  "Simulated annealing, with its temperature set from the costs that it sees.",
	New:  func() core.Strategy { return New() },
}
