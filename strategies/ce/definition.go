package ce

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name:        "ce",
	Doc:         "Combined elimination, the reference for a compiler's flags.",
	New:         func() core.Strategy { return &Strategy{} },
	Specialized: true,
}
