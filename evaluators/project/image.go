package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/winners"
)

// Image implements [core.Imager].
func (e *evaluator) Image(ctx context.Context, choices []core.Choice) (*core.Image, error) {
	earlier := e.earlier
	if len(choices) == 0 {
		earlier = &winners.File{}
	}
	stack, err := e.stack(ctx, choices, earlier)
	if err != nil {
		return nil, err
	}
	var image *core.Image
	if len(choices) == 0 {
		image, err = e.baselineImage(ctx)
	} else {
		image, err = e.tunedImage(ctx, choices)
	}
	if err != nil {
		return nil, err
	}
	image.Metrics["stack"] = float64(stack)
	if e.advice == nil {
		e.advice, err = e.advise(ctx)
	}
	image.Notes = append(image.Notes, e.advice...)
	return image, err
}

func (e *evaluator) baseline() (*linked, error) {
	file, err := object.Read(e.recording.Image)
	return &linked{File: file, symbols: e.recording.Symbols, overflows: e.recording.Overflows}, err
}

// baselineImage is the recording's. Only a check needs it built again.
func (e *evaluator) baselineImage(ctx context.Context) (*core.Image, error) {
	baseline, err := e.baseline()
	if err != nil {
		return nil, err
	}
	image, err := e.describeImage(baseline)
	if err != nil || !image.Checked {
		return image, err
	}
	// The check may build too, and should find nothing out of date.
	return image, e.buildAside(ctx, e.recording, record.Request{}, os.DevNull, func(_ *build, env []string) error {
		return e.checkImage(ctx, baseline, env)
	})
}

func (e *evaluator) tunedImage(ctx context.Context, choices []core.Choice) (image *core.Image, err error) {
	text, err := e.winnersText(ctx, choices)
	if err != nil {
		return nil, err
	}
	winnersFile := filepath.Join(e.setup.Scratch, winners.Name)
	if err := os.WriteFile(winnersFile, text, 0o666); err != nil {
		return nil, err
	}
	err = e.buildAside(ctx, e.recording, record.Request{}, winnersFile, func(built *build, env []string) error {
		tuned, err := e.imageOf(built, e.recording.linkOutput())
		if err != nil {
			return err
		}
		if err := cmp.Or(checkApplied(built, choices), e.checkSymbols(tuned)); err != nil {
			return err
		}
		image, err = e.describeImage(tuned)
		if err != nil || !image.Checked {
			return err
		}
		return e.checkImage(ctx, tuned, env)
	})
	if err != nil {
		return nil, err
	}
	for _, choice := range choices {
		if choice.Target == optionsName && choice.Point != nil {
			image.Notes = append(image.Notes, e.options.describeShare(*choice.Point))
		}
	}
	if e.gcc == nil || e.settings.Earlier != "" {
		return image, nil
	}
	notes, err := e.gcc.Summary(ctx, choices, e.recording.sourcesOfGCC())
	image.Notes = append(image.Notes, notes...)
	return image, err
}

// describeImage leaves out the stack. It says that the image is checked if it is to be.
func (e *evaluator) describeImage(l *linked) (*core.Image, error) {
	withSymbols, err := object.Read(l.symbols)
	if err != nil {
		return nil, err
	}
	image := &core.Image{
		Name:      e.settings.Image,
		Metrics:   cproject.ImageMetrics(l.Size(), l.RAM()),
		Functions: map[string]float64{},
		Checked:   e.settings.Check != nil && l.overflows == nil,
	}
	if l.overflows == nil {
		image.Hash = l.Hash()
	}
	for name, size := range withSymbols.FunctionSizes() {
		image.Functions[object.SourceName(name)] += float64(size)
	}
	if l.overflows != nil {
		image.Notes = []string{"It DOES NOT FIT yet: " + describeOverflows(l.overflows) + "."}
	} else if e.recording.Overflows != nil {
		image.Notes = []string{"It fits now. Before, " + describeOverflows(e.recording.Overflows) + "."}
	}
	return image, nil
}

func describeOverflows(overflows map[string]int64) string {
	var clauses []string
	for _, region := range slices.Sorted(maps.Keys(overflows)) {
		clauses = append(clauses, fmt.Sprintf("the region %s overflowed by %d bytes", region, overflows[region]))
	}
	return english.WordSeries(clauses, "and")
}

// checkImage runs the user's check, which must leave the image as it is.
func (e *evaluator) checkImage(ctx context.Context, image *linked, env []string) error {
	if err := e.check(ctx, env); err != nil {
		return err
	}
	if after, err := object.Read(e.imagePath()); err == nil && after.Hash() != image.Hash() {
		return setting.Errorf("check", "builds another %s, and so does not test attune's. "+
			"Have it only run the tests, or give it the same compiler and flags as the build", e.settings.Image)
	}
	return nil
}

// checkApplied returns a failure if attune cc has not used some winner.
func checkApplied(built *build, choices []core.Choice) error {
	var applied, notes []string
	for _, entry := range built.entries {
		applied = append(applied, entry.Applied...)
		notes = append(notes, entry.Notes...)
	}
	for _, choice := range choices {
		if choice.Point != nil && !slices.Contains(applied, choice.Target) {
			notes = append(notes, "the build did not make "+choice.Target+" again")
			return &core.Failure{Cause: core.CauseBuild, Message: notes[0]}
		}
	}
	return nil
}
