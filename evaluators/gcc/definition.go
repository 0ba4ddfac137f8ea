package gcc

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/gnu"
)

func init() { evaluators.Register(definition) }

var definition = evaluators.Definition{
	Name:     "gcc",
	Doc:      "gcc's flags and parameters for C and C++, for size or for speed.",
	Open:     Open,
	Settings: defaultSettings,
	Export:   "a Makefile that has the flags, and builds the objects with gcc",

	SeveralTargets: true,
	// A compilation database has paths as they were typed.
	KeepsLinks: true,
	Status:     status,

	Shorthand: &evaluators.Shorthand{Expand: shorthand},
	Probes: []evaluators.Probe{{
		Use: "tuning gcc's flags",
		Problem: `
			evaluator = { use = "gcc", sources = ["probe.c"] }
			objective.minimize = "size"`,
		Files: map[string]string{"probe.c": "int twice(int x) { return 2 * x; }\n"},
	}},
}

// shorthand makes the problem of shrinking C files whose flags begin with a gcc, or a database that has only gcc's commands.
func shorthand(files, flags []string) (map[string]any, error) {
	evaluator := map[string]any{"use": "gcc", "cflags": append([]string{}, flags...)}
	isOther := func(file string) bool { return !cflags.IsSource(file) }
	switch {
	case len(files) == 1 && strings.EqualFold(filepath.Ext(files[0]), ".json") && isOnlyOfGCC(files[0]):
		evaluator["compile_commands"] = files[0]
	case !slices.ContainsFunc(files, isOther) && cflags.NamesCompiler(flags):
		var sources []string
		for _, file := range files {
			sources = append(sources, filepath.Clean(file))
		}
		evaluator["sources"], evaluator["compiler"], evaluator["cflags"] = sources, flags[0], flags[1:]
	default:
		return nil, nil
	}
	return map[string]any{"evaluator": evaluator, "objective": map[string]any{"minimize": "size"}}, nil
}

func isOnlyOfGCC(database string) bool {
	path, _ := filepath.Abs(database)
	entries, _ := compdb.Read(path) // The other evaluator of C says what is wrong with it.
	compilers := gnu.Compilers{}
	return entries != nil && !slices.ContainsFunc(entries, func(entry compdb.Entry) bool {
		return !compilers.IsGCC(context.Background(), entry.Dir, entry.Command.Compiler)
	})
}
