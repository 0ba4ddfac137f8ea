package auto

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "auto",
	Doc:  "The default: a surrogate model on parameters, and local search from the baseline on sequences.",
	New:  func() core.Strategy { return New() },
}
