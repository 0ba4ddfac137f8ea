package table

import "github.com/attune/attune/evaluators"

func init() { evaluators.Register(definition) }

var definition = evaluators.Definition{
	Name:     "table",
	Doc:      "Measurements that were made before, replayed from a CSV file, a Kernel Tuner cache or T4 results.",
	Open:     Open,
	Settings: settings{},

	Shorthand: &evaluators.Shorthand{
		Expand:        shorthand,
		GoesByContent: true,
		Files:         "a Kernel Tuner cache, a T4 or T1 file (.json, .json.gz)",
	},
	Probes: []evaluators.Probe{{
		Use: "tables of measurements",
		Problem: `
			evaluator = { use = "table", file = "probe.csv", metrics = ["ms"] }
			objective.minimize = "ms"`,
		Files:     map[string]string{"probe.csv": "tile,ms\n16,2\n32,1\n"},
		Essential: true,
	}},
}
