package command

import (
	"embed"

	"github.com/attune/attune/evaluators"
)

func init() { evaluators.Register(definition) }

//go:embed templates
var templates embed.FS

var definition = evaluators.Definition{
	Name:     "command",
	Doc:      "The parameters of any program, which it can build first.",
	Open:     Open,
	Settings: defaultSettings(),

	SpaceInProblem: true,

	SerialAdvice: "Each build overwrites the last, so trials go one at a time. " +
		"Have the build write {program}, and run that, to use -j.",

	Probes: []evaluators.Probe{{
		Use: "the parameters of any program",
		Problem: `
			evaluator = { use = "command", run = ["echo", "{N}"] }
			param = [{ name = "N", min = 1, max = 2 }]
			objective.minimize = "value"`,
	}},
	Templates: []evaluators.Template{{
		Name:    "command",
		Doc:     "tune the parameters of any program; the default if there is no C",
		Files:   templates,
		Default: true,
	}},
}
