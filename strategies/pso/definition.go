package pso

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "pso",
	Doc:  "Particle swarm optimisation.",
	New:  func() core.Strategy { return New() },
}
