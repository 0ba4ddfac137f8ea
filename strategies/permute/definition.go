package permute

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name:        "permute",
	Doc:         "Orders of a list of phases, each used once.",
	New:         func() core.Strategy { return New() },
	Specialized: true,
}
