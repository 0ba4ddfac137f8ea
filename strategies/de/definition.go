package de

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies"
)

func init() { strategies.Register(definition) }

var definition = strategies.Definition{
	Name: "de",
	Doc:  "Differential evolution.",
	New:  func() core.Strategy { return New() },
}
