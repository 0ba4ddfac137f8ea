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
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report/cell"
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
	options.howToUse = "The winners are in " + options.Winners + ". Commit that file, and your build with attune cc " +
		"gives the smaller image in every checkout."
	if earlier != nil {
		options.howToUse = options.Winners + " had winners already. It now has whichever give the smaller image, " +
			"those or this run's, as the command said at its end. Commit that file, and build as before."
	}
	options.before = func(open *openProblem) error {
		if earlier == nil {
			return nil
		}
		_, err := addStartsFrom(console, open, earlier, options.Winners)
		return err
	}
	options.after = func(open *openProblem, result *core.Result, selected selection) error {
		d := delivery{console, options, definition.Shrinker, open, result.Image}
		if earlier != nil {
			isKept, err := d.keepEarlier(ctx)
			if isKept || err != nil {
				return err
			}
		}
		return d.deliver(ctx, selected)
	}
	console.say("Recording the build.")
	return Run(ctx, interruptCtx, console, p, options.RunOptions)
}

func (o ShrinkOptions) problem(shrinker *evaluators.Shrinker) (*problem.Problem, error) {
	evaluator := shrinker.Settings(o.Image, o.Check, o.Build)
	if o.Timeout != "" {
		evaluator["timeout"] = o.Timeout
	}
	evaluator["memory"] = o.Memory
	objective := map[string]any{"minimize": shrinker.Objective}
	if o.Require != "" {
		objective["require"] = o.Require
	}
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
	case !isSamePath(file.Image, image):
		return nil, usage.Errorf("%s has the winners of %s, which would be lost. Remove it, or name another file "+
			"with --winners, both here and after 'attune cc'", path, cmp.Or(file.Image, "another problem"))
	}
	return file, nil
}

// A delivery puts the winners of a finished search in place.
type delivery struct {
	console  Console
	options  ShrinkOptions
	shrinker *evaluators.Shrinker
	problem  *openProblem
	image    *search.ImageResult
}

// keepEarlier reports whether the file that is there gives a smaller image, as it may after a short
// search. Winners from before a requirement may break it, and are not kept.
func (d delivery) keepEarlier(ctx context.Context) (bool, error) {
	path, err := filepath.Abs(d.options.Winners)
	if err != nil || d.options.Require != "" {
		return false, err
	}
	size, err := d.shrinker.Measure(ctx, d.problem.Setup, path)
	if err != nil || size >= d.image.Best[d.shrinker.Objective] {
		return false, err
	}
	d.console.say("The winners that you have give %s bytes, which is less. %s is left as it was; build as before.",
		cell.Number(size), d.options.Winners)
	return true, nil
}

func (d delivery) deliver(ctx context.Context, selected selection) error {
	file, err := exportedWinners(ctx, d.problem, selected)
	if err != nil {
		return err
	}
	if earlier, err := winners.Read(d.options.Winners); err == nil {
		file.KeepEntries(earlier)
	}
	if err := writeWinnersFile(file, d.options.Winners); err != nil {
		return err
	}
	return d.finish(ctx)
}

// finish follows the writing of the winners file.
func (d delivery) finish(ctx context.Context) error {
	path := d.options.Winners
	objective := d.shrinker.Objective
	switch {
	case d.image.Hash.IsZero():
		d.console.say("The winners are in %s, but your build still fails, for lack of room.", path)
		return nil
	case d.image.Best[objective] == d.image.Baseline[objective]:
		d.console.say("attune has found no smaller image, so %s gains nothing.", path)
	default:
		d.console.say("The winners are in %s. Commit it, and build as before.", path)
	}
	return d.shrinker.Finish(ctx, d.problem.Setup, d.image.Hash)
}

func isSamePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}
