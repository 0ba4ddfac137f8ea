package random

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "random",
	Doc:  "Points drawn at random: the yardstick.",
	New:  func() core.Strategy { return Strategy{} },
}
