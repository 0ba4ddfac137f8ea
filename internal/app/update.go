package app

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/winners"
)

// Update searches again where the code has changed, and writes the winners file anew. The other entries stay as they are.
func Update(ctx, interruptCtx context.Context, console Console, k Kept, options RunOptions) error {
	options.began = time.Now()
	console.say("Finding out what has changed.")
	statuses, err := k.statuses(interruptCtx)
	if err != nil {
		return err
	}
	isStale := func(s winners.Status) bool { return s.IsRechecked || !s.Applies() }
	if !slices.ContainsFunc(statuses, isStale) && k.file.Problem != nil {
		console.say("All winners are for the code as it is, and %s is left as it was.", k.path)
		return nil
	}
	options.Title = k.path
	options.before = func(open *openProblem) error { return k.revise(console, open, statuses) }
	options.after = func(open *openProblem, result *core.Result, selected selection) error {
		if definition, _ := evaluators.Lookup(open.Use); definition.Shrinker != nil {
			return delivery{console, ShrinkOptions{Winners: k.path}, definition.Shrinker, open, result.Image}.deliver(ctx, selected)
		}
		if err := writeWinners(ctx, open, selected, k.path); err != nil {
			return err
		}
		console.say("The winners are in %s.", k.path)
		return nil
	}
	return Run(ctx, interruptCtx, console, k.problem, options)
}

// revise has each target start from its winner. Where that is still in use, only its changed functions are searched.
func (k Kept) revise(console Console, open *openProblem, statuses []winners.Status) error {
	current := *k.file
	current.Winners = slices.Clone(current.Winners)
	parts := map[string][]string{}
	isRefused := map[string]bool{}
	isAnyUsed := false
	for _, s := range statuses {
		isAnyUsed = isAnyUsed || s.Refusal == ""
		parts[s.Target] = slices.Concat(parts[s.Target], s.Changed, s.New)
		isRefused[s.Target] = isRefused[s.Target] || s.Refusal != ""
		i := slices.IndexFunc(current.Winners, func(w winners.Winner) bool { return w.Target == s.Target })
		if w := &current.Winners[i]; s.IsRechecked && len(w.Sources) == 1 {
			// The functions may have other names now.
			*w = winners.Winner{Target: w.Target, Point: winners.Point{Sequence: s.Sequence, Parts: s.Parts, Params: w.Params}}
		}
	}
	if _, err := addStartsFrom(console, open, &current, k.path); err != nil {
		return err
	}
	for i, target := range open.description.Targets {
		points, isNamed := pointsFor(&current, target)
		changed := parts[target.Name]
		if !isNamed || !isAnyUsed || isRefused[target.Name] || changed != nil && !target.Space.HasParts {
			continue
		}
		s, err := core.NewSpace(target.Space)
		if err != nil {
			return err
		}
		winner := s.Start // It is the nearest to a baseline that nothing has beaten.
		if points != nil {
			winner = fitToSpace(points[0].Core(), s)
		}
		if s.Check(winner) == nil {
			open.description.Targets[i].Space.Revision = &space.Revision{Winner: winner, Parts: changed}
		}
	}
	return nil
}

// writeWinners writes only that file of an export, and changes no more of the one at the path than it must.
func writeWinners(ctx context.Context, open *openProblem, selected selection, path string) error {
	export, err := makeExport(ctx, open, selected)
	if err != nil {
		return err
	}
	file, err := winners.Parse(winners.Name, export.Files[winners.Name])
	if err != nil {
		return err
	}
	if earlier, err := winners.Read(path); err == nil {
		file.KeepEntries(earlier)
	}
	text, err := file.Text()
	if err != nil {
		return err
	}
	_, err = (&core.Export{Files: map[string][]byte{filepath.Base(path): text}}).Write(filepath.Dir(path))
	return err
}
