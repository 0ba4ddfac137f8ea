package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// A selection is what is to be exported: a point for each target, and those that targets share.
type selection struct {
	choices []core.Choice
	shared  []search.Shared
}

// Export writes the last run's winners, from the store at storePath, into a folder.
// A bound, unless it is empty, picks them from fronts.
func Export(ctx context.Context, console Console, p *problem.Problem, storePath, dir, bound string) error {
	return withEvaluator(ctx, console, p, func(open *openProblem) error {
		return withStore(storePath, func(s *store.Store) error {
			selected, err := storedWinners(ctx, console, open, s)
			if err != nil {
				return err
			}
			if err := pickStored(ctx, console, open, s, selected.choices, bound); err != nil {
				return err
			}
			command, err := writeExport(ctx, console, open, selected, dir)
			if err == nil && command != nil {
				console.say("Exported. To build: %s", shellescape.QuoteCommand(command))
			}
			return err
		})
	})
}

func exportAndBuild(ctx context.Context, console Console, p *openProblem, selected selection, dir string) error {
	command, err := writeExport(ctx, console, p, selected, dir)
	if err != nil || command == nil {
		return err
	}
	output, err := proc.Command{Args: command}.CombinedOutput(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", shellescape.QuoteCommand(command), err, output)
	}
	console.say("The objects are in %s. To build them again: %s", dir, shellescape.QuoteCommand(command))
	return nil
}

// writeExport returns the command that builds the export, or nil if it has nothing to build.
func writeExport(
	ctx context.Context, console Console, p *openProblem, selected selection, dir string,
) ([]string, error) {
	if dir == "" {
		return nil, usage.Errorf("--out must name a folder")
	}
	export, err := makeExport(ctx, p, selected)
	if err != nil {
		return nil, err
	}
	if err := checkOverwrites(export, dir); err != nil {
		return nil, err
	}
	keepEarlierOutputs(export, dir)
	command, err := export.Write(dir)
	if err != nil {
		return nil, err
	}
	console.say("The winners are in %s.", filepath.Join(dir, winners.Name))
	if export.Command != nil {
		return command, nil
	}
	if len(export.Files) > 1 {
		console.say("The folder now has %s.", strings.Join(fileNames(export), ", "))
	}
	return nil, nil
}

func fileNames(export *core.Export) []string { return slices.Sorted(maps.Keys(export.Files)) }

// makeExport returns the evaluator's files, if it has any, and the winners file.
func makeExport(ctx context.Context, p *openProblem, selected selection) (*core.Export, error) {
	export, err := p.evaluator.Export(ctx, selected.choices)
	if errors.Is(err, errors.ErrUnsupported) {
		export = &core.Export{}
	} else if err != nil {
		return nil, err
	}
	if export.Files == nil {
		export.Files = map[string][]byte{}
	}
	file, err := winnersFile(export.Files[winners.Name], selected.choices)
	if err != nil {
		return nil, err
	}
	if definition, _ := evaluators.Lookup(p.Use); definition.Status != nil {
		file.Problem = p.Document
	}
	for _, s := range selected.shared {
		file.Shared = append(file.Shared, winners.Shared{Group: s.Group, Point: winners.PointOf(s.Point, core.Point{})})
	}
	export.Files[winners.Name], err = file.Text()
	return export, err
}

// winnersFile returns the evaluator's own, if it wrote one, or else one of the choices.
func winnersFile(own []byte, choices []core.Choice) (*winners.File, error) {
	if own != nil {
		return winners.Parse(winners.Name, own)
	}
	file := &winners.File{}
	for _, choice := range choices {
		winner := winners.Winner{Target: choice.Target, Baseline: choice.Point == nil}
		if choice.Point != nil {
			winner.Point = winners.PointOf(*choice.Point, core.Point{})
		}
		file.Winners = append(file.Winners, winner)
	}
	return file, nil
}

// exportedWinners returns only that file of an export.
func exportedWinners(ctx context.Context, p *openProblem, selected selection) (*winners.File, error) {
	export, err := makeExport(ctx, p, selected)
	if err != nil {
		return nil, err
	}
	return winners.Parse(winners.Name, export.Files[winners.Name])
}

func writeWinnersFile(file *winners.File, path string) error {
	text, err := file.Text()
	if err != nil {
		return err
	}
	_, err = (&core.Export{Files: map[string][]byte{filepath.Base(path): text}}).Write(filepath.Dir(path))
	return err
}
