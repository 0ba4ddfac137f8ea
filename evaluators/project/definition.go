package project

import (
	"github.com/attune/attune/evaluators"
)

func init() { evaluators.Register(definition) }

var definition = evaluators.Definition{
	Name:     "project",
	Doc:      "The linked image of a project's own build, for size.",
	Open:     Open,
	Settings: defaultSettings,

	SeveralTargets: true,
	ShowsSteps:     true,
	Status:         status,
	Shrinker: &evaluators.Shrinker{
		Settings: shrinkSettings, BuildKey: "build", EarlierKey: "earlier",
		Objective: "size", Measure: measure, Finish: buildForUser,
	},

	Probes: []evaluators.Probe{{
		Use: "shrinking the image of a project",
		Problem: `
			evaluator = { use = "project", image = "probe", build = ["sh", "build.sh"] }
			objective.minimize = "size"`,
		Files: map[string]string{
			"probe.c":  "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n",
			"build.sh": "attune cc -Oz probe.c -o probe\n",
		},
	}},
}
