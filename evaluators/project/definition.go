package project

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

func init() { evaluators.Register(definition) }

var definition = evaluators.Definition{
	Name:     "project",
	Doc:      "The linked image of a project's own build, for size.",
	Open:     Open,
	Settings: settings{},

	SeveralTargets: true,
	ShowsSteps:     true,
	Shrinker:       &evaluators.Shrinker{Settings: shrinkSettings, Objective: "size", Finish: buildForUser},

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

func shrinkSettings(image, check string, build []string) map[string]any {
	evaluator := map[string]any{"use": "project", "image": filepath.Clean(image), "build": build}
	if check != "" {
		evaluator["check"] = []string{"sh", "-c", check}
	}
	return evaluator
}

// buildForUser runs the build with nothing of attune's in its environment, as the user will from now on.
func buildForUser(ctx context.Context, setup core.Setup, reported core.Hash) error {
	s, err := readSettings(setup)
	if err != nil {
		return err
	}
	b := builder{setup, s}
	failure, err := b.run(ctx, "build", proc.Command{Args: s.Build, Env: []string{pathWithSelf()}})
	if err != nil {
		return err
	}
	if failure != nil {
		return fmt.Errorf("with the winners in place, %w", failure)
	}
	image, err := object.Read(b.imagePath())
	if err != nil || image.Hash() == reported {
		return err
	}
	return fmt.Errorf("your build does not give the %s that was reported. If it runs outside this folder, "+
		"name the winners file, as in: attune cc --winners %s clang",
		s.Image, filepath.Join(setup.Dir, winners.Name))
}
