package app

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/winners"
)

// An update is one call of [Update].
type update struct {
	Kept
	console Console
	// shrinker is nil unless the problem has an image, and size is the image's with the winners that are in use.
	shrinker  *evaluators.Shrinker
	size      float64
	standings map[string]standing
}

// Update first gives the edited sources the entries that attune cc now builds them with, which loses nothing. It
// then searches where the code has changed, if there is time. All other entries stay as they are.
func Update(ctx, interruptCtx context.Context, console Console, k Kept, options RunOptions) (err error) {
	options.began = time.Now()
	k.announce(console)
	statuses, err := k.statuses(interruptCtx)
	if err != nil {
		return err
	}
	definition, _ := evaluators.Lookup(k.problem.Use)
	u := &update{Kept: k, console: console, shrinker: definition.Shrinker, standings: standingsOf(k.file, statuses)}
	if !u.hasAny(func(s standing) bool { return s.state != settled || s.current != s.old }) {
		console.say("All winners are for the code as it is.")
		return u.write(u.file) // Its problem may have another build.
	}
	// A search builds the project several times, and checks the edited sources once more.
	leastForSearch := 3 * time.Since(options.began)

	scratch, err := os.MkdirTemp("", "attune-update-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	isRefreshed, err := u.refresh(interruptCtx, filepath.Join(scratch, winners.Name))
	if err != nil {
		return err
	}
	mayWait := isRefreshed && !slices.ContainsFunc(statuses, isRefused)
	if mayWait && options.Time > 0 && options.Time < leastForSearch {
		u.sayNoTime(leastForSearch)
		return nil
	}

	options.Title = k.path
	options.before = u.revise
	options.after = func(open *openProblem, result *core.Result, selected selection) error {
		return u.deliver(ctx, open, result, selected)
	}
	err = Run(ctx, interruptCtx, console, k.problem, options)
	switch {
	case errors.Is(err, report.ErrNoTrial) && mayWait:
		u.sayNoTime(time.Since(options.began))
		return nil
	case errors.Is(err, errNothingToSearch):
		return u.write(u.fileOf(func(s standing) bool { return s.state != gone }))
	}
	return err
}

func (u *update) sayNoTime(least time.Duration) {
	enough := (2*least + time.Minute).Truncate(time.Minute)
	u.console.say("No time was left to search for better ones. To do so, run 'attune update --time %v'.", enough)
}

func (u *update) hasAny(is func(standing) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(u.standings)), is)
}

// fileOf returns one with the current winners of some targets.
func (u *update) fileOf(isWanted func(standing) bool) *winners.File {
	file := *u.file
	file.Winners = nil
	for _, target := range slices.Sorted(maps.Keys(u.standings)) {
		if s := u.standings[target]; isWanted(s) {
			file.Winners = append(file.Winners, *s.current)
		}
	}
	return &file
}

func (u *update) write(file *winners.File) error {
	file.KeepEntries(u.file)
	return writeWinnersFile(file, u.path)
}

// refresh writes the current entries of the winners that are in use, if those pass the user's check, and reports
// whether it has. For an image it leaves those winners at a path, from which the search's images take them.
func (u *update) refresh(ctx context.Context, path string) (isRefreshed bool, err error) {
	settings := u.problem.Setup.Settings
	if u.shrinker == nil && settings["check"] != nil {
		// Only a search can run that.
		u.change(func(s *standing) {
			if s.isInUse() && s.current != s.old {
				s.current, s.state = s.old, edited
			}
		})
		return false, nil
	}
	if u.shrinker != nil {
		if err := writeWinnersFile(u.fileOf(standing.isInUse), path); err != nil {
			return false, err
		}
		u.size, err = u.shrinker.Measure(ctx, u.problem.Setup, path)
		if err != nil {
			return false, err
		}
		if math.IsInf(u.size, 1) {
			u.console.say("The image fails its check with the winners that you have, so they are only where the search starts.")
			u.change(func(s *standing) { s.state = max(s.state, unused) })
			return false, nil
		}
		settings[u.shrinker.EarlierKey], _ = json.Marshal(path) // Any text can be.
	}

	refreshed := *u.file
	refreshed.Winners = slices.Clone(refreshed.Winners)
	for i, w := range refreshed.Winners {
		if s := u.standings[w.Target]; s.isInUse() {
			refreshed.Winners[i] = *s.current
		}
	}
	if u.hasAny(func(s standing) bool { return s.isInUse() && s.current != s.old }) {
		u.console.say("The winners of the edited sources have been checked, and are in %s.", u.path)
	}
	return true, u.write(&refreshed)
}

func (u *update) change(edit func(*standing)) {
	for target, s := range u.standings {
		edit(&s)
		u.standings[target] = s
	}
}

var errNothingToSearch = errors.New("no function has changed")

// revise leaves the targets that need a search, each with its winner as a start. Where that is in use, only the
// changed functions are searched.
func (u *update) revise(open *openProblem) error {
	targets := slices.DeleteFunc(open.description.Targets, func(t core.Target) bool {
		s, isKnown := u.standings[t.Name]
		return isKnown && s.state == settled
	})
	if len(targets) == 0 {
		return errNothingToSearch
	}
	open.description.Targets = targets
	starts := u.fileOf(func(s standing) bool { return s.state != gone })
	ofGone := u.fileOf(standing.isGone).Winners
	for _, t := range targets {
		for _, w := range ofGone {
			if u.standings[t.Name].old == nil {
				w.Target = t.Name // It may be that source under another name.
				starts.Winners = append(starts.Winners, w)
			}
		}
	}
	if _, err := addStartsFrom(u.console, open, starts, u.path); err != nil {
		return err
	}
	for i, t := range targets {
		s := u.standings[t.Name]
		if s.state != edited || s.current.Baseline || s.changed != nil && !t.Space.HasParts {
			continue
		}
		own, err := core.NewSpace(t.Space)
		if err != nil {
			return err
		}
		if winner := fitToSpace(s.current.Whole().Core(), own); own.Check(winner) == nil {
			targets[i].Space.Revision = &core.Revision{Winner: winner, Parts: s.changed}
		}
	}
	return nil
}

// deliver merges the new winners with the earlier ones.
func (u *update) deliver(ctx context.Context, open *openProblem, result *core.Result, selected selection) error {
	hasWinners := slices.ContainsFunc(selected.choices, func(c core.Choice) bool { return c.Point != nil })
	isLarger := u.shrinker != nil && result.Image.Best[u.shrinker.Objective] > u.size
	if isLarger && hasWinners {
		u.console.say("The winners that you have give %s bytes, which is less, and so they stay.", cell.Number(u.size))
		return nil
	}
	file, err := exportedWinners(ctx, open, selected)
	if err != nil {
		return err
	}
	file.Fill(u.fileOf(standing.isInUse))
	file.Shared = u.file.Shared
	waiting := u.keepUnsearched(file, result.Targets)
	if err := u.write(file); err != nil {
		return err
	}
	if waiting != nil {
		defer u.console.say("There was no time for %s. Run 'attune update' again, with more.",
			english.OxfordWordSeries(waiting, "and"))
	}
	if u.shrinker != nil && !isLarger {
		return delivery{u.console, ShrinkOptions{Winners: u.path}, u.shrinker, open, result.Image}.finish(ctx)
	}
	u.console.say("The winners are in %s.", u.path)
	return nil
}

// keepUnsearched leaves in a file what the next update needs for the targets that have had too few trials. It returns
// those of them that are built without a winner until then.
func (u *update) keepUnsearched(file *winners.File, results []core.TargetResult) (waiting []string) {
	for _, t := range results {
		s := u.standings[t.Name]
		if t.Stop == core.StopTime && t.Trials < search.FirstTurn {
			file.Find(t.Name).MarkUnsearched(s.changed)
		}
		if t.Trials > 0 || s.old != nil && s.isInUse() {
			continue
		}
		waiting = append(waiting, t.Name)
		file.Winners = slices.DeleteFunc(file.Winners, func(w winners.Winner) bool { return w.Target == t.Name })
		if s.old != nil {
			file.Winners = append(file.Winners, outdated(*s.old))
		}
	}
	if waiting != nil {
		for _, w := range u.fileOf(standing.isGone).Winners {
			file.Winners = append(file.Winners, outdated(w))
		}
	}
	return waiting
}

// outdated returns a winner that attune cc does not build, and from which the next update can still start.
func outdated(w winners.Winner) winners.Winner {
	w.Sources = slices.Clone(w.Sources)
	for i := range w.Sources {
		w.Sources[i].Flags = winners.Outdated
	}
	return w
}
