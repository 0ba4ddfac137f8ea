package app

import (
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/plugins"
)

// ServeCommand is the subcommand with which attune starts itself as a built-in evaluator.
// Its one argument is the name for [ServeEvaluator].
const ServeCommand = "serve"

// ServeEvaluator makes this process a built-in evaluator.
func ServeEvaluator(name string) {
	definition, _ := evaluators.Lookup(name)
	open := definition.Open
	if !definition.SeveralTargets {
		open = plugins.EachTarget(open)
	}
	plugins.ServeEvaluator(open)
}
