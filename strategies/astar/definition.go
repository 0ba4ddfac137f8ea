package astar

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "astar",
	Doc:  "Best-first search of the tree, guided by the evaluator's estimate if it has one.",
	New:  func() core.Strategy { return New() },
}
