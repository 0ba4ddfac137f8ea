package app

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/history"
)

// withStore calls do with a store that must exist.
func withStore(path string, do func(*store.Store) error) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store %s; use 'attune run' first, or name the run's store with --store", path)
	}
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	err = do(s)
	return errors.Join(err, s.Close())
}

// A RunRef names a stored run.
type RunRef struct {
	Store string
	// Number is as the user typed it, or nil for the last run.
	Number *string
}

// withRun calls do with a stored run, which is no comparison.
func withRun(ref RunRef, do func(*store.Store, store.Run) error) error {
	return withStore(ref.Store, func(s *store.Store) error {
		runs, err := s.Runs()
		if err != nil {
			return err
		}
		if ref.Number == nil {
			runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Compared })
			if len(runs) == 0 {
				return fmt.Errorf("store %s lists no run of 'attune run'; make one first", ref.Store)
			}
			return do(s, runs[len(runs)-1])
		}
		run, err := findRun(runs, *ref.Number)
		if err != nil {
			return err
		}
		if run.Compared {
			const format = "run %d is a comparison; repeat it with --html or --csv, which replays it from the store"
			return usage.Errorf(format, run.ID)
		}
		return do(s, run)
	})
}

func findRun(runs []store.Run, number string) (store.Run, error) {
	for _, run := range runs {
		if strconv.Itoa(run.ID) == number {
			return run, nil
		}
	}
	return store.Run{}, usage.Errorf("the store has no run %q; 'attune runs' lists their numbers", number)
}

// ListRuns lists those of a store.
func ListRuns(console Console, storePath string, asJSON bool) error {
	return withStore(storePath, func(s *store.Store) error {
		runs, err := s.Runs()
		if err != nil {
			return err
		}
		return report.WriteRuns(console.Out, runs, asJSON)
	})
}

// ShowRun writes the result of a run again.
func ShowRun(console Console, ref RunRef, asJSON bool) error {
	return withRun(ref, func(_ *store.Store, run store.Run) error {
		if run.Result == nil {
			return fmt.Errorf("run %d has no result: it is under way, or was abandoned, at %d trials. "+
				"Its command carries on from there, and 'attune report %[1]d' shows those so far", run.ID, run.Trials)
		}
		return report.Run{
			Result:    run.Result,
			Objective: run.Objective,
			Tools:     run.Tools,
			Strategy:  run.Strategy,
			Seed:      int64(run.Seed),
			Took:      run.Took,
		}.Write(console.Out, asJSON)
	})
}

// WriteTrials writes those of a run as CSV.
func WriteTrials(console Console, ref RunRef) error {
	return withRun(ref, func(s *store.Store, run store.Run) error { return history.WriteCSV(console.Out, s, run) })
}

// WriteRunPage writes the page of a run to a file.
func WriteRunPage(console Console, ref RunRef, path string) error {
	return withRun(ref, func(s *store.Store, run store.Run) error {
		if path == "" {
			return usage.Errorf("--html must name a file")
		}
		if err := outfile.CheckReplace("--html", path); err != nil {
			return err
		}
		return console.writeFile(path, func(out io.Writer) error { return history.WriteHTML(out, s, run) })
	})
}
