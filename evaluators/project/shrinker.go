package project

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// This file has the functions of an [evaluators.Shrinker].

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

// measure builds with a winners file, and returns the size of the image. It is infinite if
// there is none, or if that fails the check.
func measure(ctx context.Context, setup core.Setup, winnersFile string) (size float64, err error) {
	s, err := readSettings(setup)
	if err != nil {
		return 0, err
	}
	b := builder{setup, s}
	env := environment(winnersFile)
	built, err := b.build(ctx, record.Request{}, env)
	if err != nil {
		return 0, err
	}
	link := b.findLink(built)
	size = math.Inf(1)
	image, failure := b.imageOf(built, link)
	if failure == nil && s.Check != nil && image.overflows == nil {
		failure = b.check(ctx, env)
	}
	if failure == nil {
		size = float64(image.Size().Stored())
	}
	return size, cmp.Or(context.Cause(ctx), outdate(b.outputsOf(built, link)))
}
