package hill

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "hill",
	Doc:  "Hill climbing, level by level, with backtracking and restarts.",
	New:  func() core.Strategy { return New() },
}
