package app

import (
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core/store"
)

// TrimOptions are those of [Trim].
type TrimOptions struct {
	Store string
	// Runs are the numbers of those to remove. If there are none, all but the last Keep are removed.
	Runs []string
	Keep int
	// DryRun only names them.
	DryRun bool
}

// Trim removes runs from a store, and shrinks it.
func Trim(console Console, options TrimOptions) error {
	return withStore(options.Store, func(s *store.Store) error {
		ids, err := runsToRemove(s, options)
		switch {
		case err != nil:
			return err
		case ids == nil:
			console.say("There is nothing to remove.")
			return nil
		case options.DryRun:
			console.say("This would remove the runs %v.", ids)
			return nil
		}
		before := describeSize(s.Path())
		if err := s.Remove(ids...); err != nil {
			return err
		}
		console.say("Removed the runs %v. %s went from %s to %s.", ids, s.Path(), before, describeSize(s.Path()))
		return nil
	})
}

func runsToRemove(s *store.Store, options TrimOptions) ([]int, error) {
	runs, err := s.Runs()
	if err != nil {
		return nil, err
	}
	var ids []int
	if len(options.Runs) == 0 {
		for _, run := range runs[:max(0, len(runs)-options.Keep)] {
			ids = append(ids, run.ID)
		}
	}
	for _, number := range options.Runs {
		run, err := findRun(runs, number)
		if err != nil {
			return nil, err
		}
		ids = append(ids, run.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func describeSize(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "nothing"
	}
	return humanize.Bytes(uint64(info.Size()))
}
