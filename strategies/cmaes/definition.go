package cmaes

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "cmaes",
	Doc:  "CMA-ES with restarts, on goptuna.",
	New:  func() core.Strategy { return New() },
}
