package llvm

import (
	"embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/llvm/cc"
)

func init() { evaluators.Register(definition) }

//go:embed templates
var templates embed.FS

var definition = evaluators.Definition{
	Name:     "llvm",
	Doc:      "Orders of LLVM's passes for C and C++, for size or for speed.",
	Open:     Open,
	Settings: defaultSettings(),
	Export:   "a Makefile that builds the objects with stock tools",

	SeveralTargets: true,
	// A compilation database has paths as they were typed.
	KeepsLinks: true,
	ShowsSteps: true,
	Status:     status,

	Shorthand: &evaluators.Shorthand{
		Expand:      shorthand,
		Files:       "C or C++ files (.c, .cc, .cpp, .cxx), LLVM's IR (.ll, .bc), a compile_commands.json",
		FlagsAdvice: "flags after -- go with C files; with a problem file, put them in its cflags",
	},
	Probes: []evaluators.Probe{{
		Use: "shrinking or speeding up C",
		Problem: `
			evaluator = { use = "llvm", sources = ["probe.c"], check = ["{program}"] }
			objective.minimize = "size"`,
		Files: probeFiles,
	}, {
		Use: "C for ARM, on the simulator",
		Problem: `
			evaluator = { use = "llvm", sources = ["probe.c"], cflags = ["--target=arm-none-eabi", "-mcpu=cortex-m4"] }
			objective.minimize = "cycles"`,
		Files: probeFiles,
	}},
	Templates: []evaluators.Template{{
		Name:    "size",
		Doc:     "make the C here smaller with LLVM; the default if there is any",
		Files:   templates,
		Needs:   evaluators.NeedsSourcesOrDatabase,
		Default: true,
	}, {
		Name:  "speed",
		Doc:   "make it faster",
		Files: templates,
		Needs: evaluators.NeedsSourcesOrDatabase,
	}},
	Commands: func() []*cobra.Command { return []*cobra.Command{cc.Command(), equivCommand()} },
}

var probeFiles = map[string]string{
	"probe.c": "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n",
}

// shorthand makes the problem of shrinking C files, or the files of a compilation database.
func shorthand(files, flags []string) (map[string]any, error) {
	evaluator := map[string]any{"use": "llvm", "cflags": append([]string{}, flags...)}
	other := slices.IndexFunc(files, func(file string) bool {
		return !slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".ll", ".bc"}, strings.ToLower(filepath.Ext(file)))
	})
	switch {
	case other < 0:
		var sources []string
		for _, file := range files {
			sources = append(sources, filepath.Clean(file))
		}
		evaluator["sources"] = sources
	case len(files) > 1:
		return nil, usage.Errorf("%s is not a C file; name either one problem file or only C files", files[other])
	case strings.EqualFold(filepath.Ext(files[0]), ".json"):
		evaluator["compile_commands"] = files[0]
	default:
		return nil, nil
	}
	return map[string]any{"evaluator": evaluator, "objective": map[string]any{"minimize": "size"}}, nil
}
