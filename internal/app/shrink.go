package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/winners"
)

// ShrinkOptions are those of [Shrink].
type ShrinkOptions struct {
	RunOptions
	// Image is the file that Build makes, and Check a line for the shell that tests it, or empty.
	Image, Check string
	Build        []string
	// Winners is the file to start from, if it exists, and to write.
	Winners string
	// Timeout and Memory are the keys of [evaluator], and Require that of [objective].
	Timeout, Memory, Require string
}

// Shrink tunes the image of the build in the working folder, writes the winners, and builds with them.
func Shrink(ctx, interruptCtx context.Context, console Console, options ShrinkOptions) error {
	names := evaluators.NamesWhere(func(d evaluators.Definition) bool { return d.Shrinker != nil })
	definition, _ := evaluators.Lookup(names[0])
	p, err := options.problem(definition.Shrinker)
	if err != nil {
		return err
	}
	earlier, err := readEarlierWinners(options.Winners, filepath.Clean(options.Image))
	if err != nil {
		return err
	}
	options.Title = options.Image
	options.before = func(open *openProblem) error {
		if earlier == nil {
			return nil
		}
		_, err := addStartsFrom(console, open, earlier, options.Winners)
		return err
	}
	options.after = func(open *openProblem, result *core.Result, selected selection) error {
		if err := writeWinners(ctx, open, selected, options.Winners); err != nil {
			return err
		}
		console.say("The winners are in %s. Commit it, and build as before.", options.Winners)
		if result.Image.Hash.IsZero() {
			return nil
		}
		return definition.Shrinker.Finish(ctx, open.Setup, result.Image.Hash)
	}
	console.say("Recording the build.")
	return Run(ctx, interruptCtx, console, p, options.RunOptions)
}

func (o ShrinkOptions) problem(shrinker *evaluators.Shrinker) (*problem.Problem, error) {
	evaluator := shrinker.Settings(o.Image, o.Check, o.Build)
	evaluator["timeout"] = o.Timeout
	evaluator["memory"] = o.Memory
	objective := map[string]any{"minimize": shrinker.Objective, "require": o.Require}
	text, err := toml.Marshal(map[string]any{"evaluator": evaluator, "objective": objective})
	if err != nil {
		return nil, err
	}
	return problem.Parse("", text)
}

// readEarlierWinners returns nil if there is no such file. It refuses one that is not to be replaced.
func readEarlierWinners(path, image string) (*winners.File, error) {
	if err := outfile.CheckFolder("--winners", filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := winners.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, usage.Errorf("%v", err)
	case filepath.Base(file.Image) != filepath.Base(image):
		return nil, usage.Errorf("%s has the winners of %s, which would be lost. Remove it, or name another file "+
			"with --winners, both here and after 'attune cc'", path, cmp.Or(file.Image, "another problem"))
	}
	return file, nil
}

func writeWinners(ctx context.Context, p *openProblem, selected selection, path string) error {
	export, err := makeExport(ctx, p, selected)
	if err != nil {
		return err
	}
	file := core.Export{Files: map[string][]byte{filepath.Base(path): export.Files[winners.Name]}}
	_, err = file.Write(filepath.Dir(path))
	return err
}
