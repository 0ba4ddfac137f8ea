package app

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/winners"
)

// An update is one call of [Update].
type update struct {
	Kept
	console Console
	// shrinker is nil unless the problem has an image.
	shrinker *evaluators.Shrinker
	// inUse has the winners that apply to the code as it is now, and size is the image's with them.
	inUse *winners.File
	size  float64
	// parts has each of their targets that is to be searched, with the functions that may change.
	parts map[string][]string
}

// Update first gives the edited sources the entries that attune cc now builds them with, which loses nothing. It
// then searches where the code has changed, if there is time. All other entries stay as they are.
func Update(ctx, interruptCtx context.Context, console Console, k Kept, options RunOptions) (err error) {
	options.began = time.Now()
	console.say("Finding out what has changed.")
	statuses, err := k.statuses(interruptCtx)
	if err != nil {
		return err
	}
	isStale := func(s winners.Status) bool { return s.IsRechecked || !s.Applies() || s.Unsearched != nil }
	if !slices.ContainsFunc(statuses, isStale) && k.file.Problem != nil {
		console.say("All winners are for the code as it is, and %s is left as it was.", k.path)
		return nil
	}
	// A search builds the project several times, and checks the edited sources once more.
	leastForSearch := 3 * time.Since(options.began)
	definition, _ := evaluators.Lookup(k.problem.Use)
	u := &update{Kept: k, console: console, shrinker: definition.Shrinker, parts: map[string][]string{}}
	if err := u.refresh(statuses); err != nil {
		return err
	}
	hasRefused := slices.ContainsFunc(statuses, func(s winners.Status) bool { return s.Refusal != "" && s.Refusal != notBuilt })
	if options.Time > 0 && options.Time < leastForSearch && !hasRefused {
		console.say(noTime, (2*leastForSearch + time.Minute).Truncate(time.Minute))
		return nil
	}

	scratch, err := os.MkdirTemp("", "attune-update-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := u.prepareImage(interruptCtx, filepath.Join(scratch, winners.Name)); err != nil {
		return err
	}
	options.Title = k.path
	options.before = u.revise
	options.after = func(open *openProblem, result *core.Result, selected selection) error {
		return u.deliver(ctx, open, result, selected)
	}
	err = Run(ctx, interruptCtx, console, k.problem, options)
	switch {
	case errors.Is(err, report.ErrNoTrial) && !hasRefused:
		console.say(noTime, (2*time.Since(options.began) + time.Minute).Truncate(time.Minute))
	case !errors.Is(err, errNothingToSearch):
		return err
	}
	return nil
}

const noTime = "No time was left to search for better ones. To do so, run 'attune update --time %v'."

// refresh writes the winners as they are built now, and notes which of them are in use, and need a search.
func (u *update) refresh(statuses []winners.Status) error {
	refreshed, inUse := *u.file, *u.file
	refreshed.Winners, inUse.Winners = nil, nil
	isWritten := false
	isAllRefused := !slices.ContainsFunc(statuses, func(s winners.Status) bool { return s.Applying > 0 || s.IsRechecked })
	for _, w := range u.file.Winners {
		var changed []string
		isGone, isRefused, needsSearch := !w.Baseline, false, u.file.Problem == nil
		for _, s := range statuses {
			if s.Target != w.Target {
				continue
			}
			changed = slices.Concat(changed, s.Changed, s.New, s.Unsearched)
			isGone = isGone && s.Refusal == notBuilt
			isRefused = isRefused || s.Refusal != ""
			needsSearch = needsSearch || changed != nil || s.IsRechecked && s.Refreshed == nil
			if s.Refreshed != nil {
				s.Refreshed.Params = w.Params // On their way here, its integers have become floats.
				w = *s.Refreshed
				isWritten = true
			}
		}
		if isGone {
			isWritten = true
			continue
		}
		refreshed.Winners = append(refreshed.Winners, w)
		// A baseline has no stamps. Where every winner is refused, as by a new LLVM, it too is for another compiler.
		isRefused = isRefused || w.Baseline && isAllRefused
		if !isRefused {
			inUse.Winners = append(inUse.Winners, w)
		}
		if !isRefused && needsSearch {
			u.parts[w.Target] = changed
		}
	}
	refreshed.KeepEntries(u.file)
	u.file, u.inUse = &refreshed, &inUse
	if !isWritten {
		return nil
	}
	u.console.say("The winners of the edited sources have been checked, and are in %s.", u.path)
	return writeWinnersFile(&refreshed, u.path)
}

// prepareImage has each image of the search include the winners that are in use. It writes those to a path.
func (u *update) prepareImage(ctx context.Context, path string) (err error) {
	if u.shrinker == nil {
		return nil
	}
	if err := writeWinnersFile(u.inUse, path); err != nil {
		return err
	}
	u.size, err = u.shrinker.Measure(ctx, u.problem.Setup, path)
	if math.IsInf(u.size, 1) {
		u.console.say("The image fails with the winners that you have, so they are only where the search starts.")
		u.inUse.Winners = nil
		return err
	}
	if err != nil {
		return err
	}
	u.problem.Setup.Settings[u.shrinker.EarlierKey], err = json.Marshal(path)
	return err
}

var errNothingToSearch = errors.New("no function has changed")

// revise leaves the targets that need a search, each with its winner as a start. Where that is in use, only the
// changed functions are searched.
func (u *update) revise(open *openProblem) error {
	open.description.Targets = slices.DeleteFunc(open.description.Targets, func(t core.Target) bool {
		_, needsSearch := u.parts[t.Name]
		return u.inUse.Find(t.Name) != nil && !needsSearch
	})
	if len(open.description.Targets) == 0 {
		return errNothingToSearch
	}
	if _, err := addStartsFrom(u.console, open, u.file, u.path); err != nil {
		return err
	}
	for i, target := range open.description.Targets {
		w, changed := u.inUse.Find(target.Name), u.parts[target.Name]
		if w == nil || w.Baseline || changed != nil && !target.Space.HasParts {
			continue
		}
		s, err := core.NewSpace(target.Space)
		if err != nil {
			return err
		}
		if winner := fitToSpace(w.Whole().Core(), s); s.Check(winner) == nil {
			open.description.Targets[i].Space.Revision = &space.Revision{Winner: winner, Parts: changed}
		}
	}
	return nil
}

// deliver merges the new winners with the earlier ones.
func (u *update) deliver(ctx context.Context, open *openProblem, result *core.Result, selected selection) error {
	if u.shrinker != nil && result.Image.Best[u.shrinker.Objective] > u.size {
		u.console.say("The winners that you have give %s bytes, which is less, and so they stay.", cell.Number(u.size))
		return nil
	}
	file, err := exportedWinners(ctx, open, selected)
	if err != nil {
		return err
	}
	file.Fill(u.inUse)
	file.Shared = u.file.Shared
	for _, t := range result.Targets {
		if old := u.file.Find(t.Name); t.Trials == 0 && old != nil && u.inUse.Find(t.Name) == nil {
			*file.Find(t.Name) = outdated(*old)
		}
		if t.Stop == core.StopTime && t.Trials < search.FirstTurn {
			file.Find(t.Name).MarkUnsearched(u.parts[t.Name])
		}
	}
	file.KeepEntries(u.file)
	if err := writeWinnersFile(file, u.path); err != nil {
		return err
	}
	if u.shrinker != nil {
		return delivery{u.console, ShrinkOptions{Winners: u.path}, u.shrinker, open, result.Image}.finish(ctx)
	}
	u.console.say("The winners are in %s.", u.path)
	return nil
}

// outdated returns a winner that attune cc does not build, and from which the next update can still start.
func outdated(w winners.Winner) winners.Winner {
	for i := range w.Sources {
		w.Sources[i].Flags = winners.Outdated
	}
	return w
}
