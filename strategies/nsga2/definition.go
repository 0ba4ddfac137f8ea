package nsga2

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "nsga2",
	Doc:  "NSGA-II, the reference for several objectives.",
	New:  func() core.Strategy { return New() },

	Specialized: true,
	ForFronts:   true,
}
