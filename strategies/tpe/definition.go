package tpe

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "tpe",
	Doc:  "The tree-structured Parzen estimator, on goptuna.",
	New:  func() core.Strategy { return New() },
}
