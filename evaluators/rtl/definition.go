package rtl

import (
	"embed"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/arm"
)

func init() { evaluators.Register(definition) }

//go:embed templates
var templates embed.FS

var definition = evaluators.Definition{
	Name:     "rtl",
	Doc:      "Orders of the phases of attune's own compiler, for each function of a C program, on the ARM simulator.",
	Open:     Open,
	Settings: settings{},
	Export:   "the program and its listing",

	SeveralTargets: true,
	ShowsSteps:     true,
	Editor:         &evaluators.Editor{Steps: givenSteps, StartAfter: startAfter},

	Probes: []evaluators.Probe{{
		Use: "attune's own compiler and simulator",
		Problem: `
			evaluator = { use = "rtl", sources = ["probe.c"] }
			objective.minimize = "instructions"`,
		Files: map[string]string{
			"probe.c": "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n",
		},
		Essential: true,
	}},
	Templates: []evaluators.Template{{
		Name:  "rtl",
		Doc:   "order the phases of attune's own compiler for it",
		Files: templates,
		Needs: evaluators.NeedsSources,
	}},
	Commands: commands,
}

// commands brings the simulator along, since it is what runs this compiler's programs.
func commands() []*cobra.Command {
	both := []*cobra.Command{compileCommand(), arm.Command()}
	for _, cmd := range both {
		cmd.GroupID = "Compile for ARM, and simulate it:"
	}
	return both
}

func givenSteps(given core.Settings) map[string][]string {
	var steps map[string][]string
	if err := json.Unmarshal(given["steps"], &steps); err != nil {
		return nil // The key is absent, or Open reports it.
	}
	return steps
}

func startAfter(given core.Settings, function string, steps []string) core.Settings {
	narrowed := core.Settings{}
	for key, value := range given {
		narrowed[strings.ToLower(key)] = value
	}
	// Strings always marshal.
	narrowed["functions"], _ = json.Marshal([]string{function})
	narrowed["steps"], _ = json.Marshal(map[string][]string{function: steps})
	return narrowed
}
