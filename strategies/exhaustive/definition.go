package exhaustive

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "exhaustive",
	Doc:  "Every point, or of sequences every distinct state. If it ends, its best is optimal.",
	New:  func() core.Strategy { return Strategy{} },
}
