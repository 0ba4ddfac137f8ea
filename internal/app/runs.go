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
	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/comparison"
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

// withRun calls do with a stored run. Without a number, that is a comparison only if the store has nothing else.
func withRun(ref RunRef, do func(*store.Store, store.Run) error) error {
	return withStore(ref.Store, func(s *store.Store) error {
		runs, err := s.Runs()
		if err != nil {
			return err
		}
		if ref.Number != nil {
			run, err := findRun(runs, *ref.Number)
			if err != nil {
				return err
			}
			return do(s, run)
		}
		if len(runs) == 0 {
			return fmt.Errorf("store %s lists no run of 'attune run' or 'attune compare'; make one first", ref.Store)
		}
		for _, run := range slices.Backward(runs) {
			if !run.Compared {
				return do(s, run)
			}
		}
		return do(s, runs[len(runs)-1])
	})
}

// withComparison calls do with the ranking of a stored comparison.
func withComparison(s *store.Store, run store.Run, do func(*ranking.Report) error) error {
	var study ranking.Study
	if err := s.ReadComparison(run, &study); err != nil {
		return err
	}
	return do(ranking.New(&study))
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
	return withRun(ref, func(s *store.Store, run store.Run) error {
		if run.Compared {
			return withComparison(s, run, func(r *ranking.Report) error { return printComparison(console, r, asJSON) })
		}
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

// WriteTrials writes those of a run as CSV, or as T4.
func WriteTrials(console Console, ref RunRef, asT4 bool) error {
	return withRun(ref, func(s *store.Store, run store.Run) error {
		switch {
		case run.Compared && asT4:
			const format = "run %d is a comparison, which keeps no points; make one of its runs with 'attune run --seed'"
			return usage.Errorf(format, run.ID)
		case run.Compared:
			return withComparison(s, run, func(r *ranking.Report) error { return comparison.WriteCSV(console.Out, r) })
		case asT4:
			return history.WriteT4(console.Out, s, run)
		}
		return history.WriteCSV(console.Out, s, run)
	})
}

// WriteReport writes the page of a run, or the files of a comparison.
func WriteReport(console Console, ref RunRef, files ComparisonFiles) error {
	return withRun(ref, func(s *store.Store, run store.Run) error {
		if files == (ComparisonFiles{}) {
			return usage.Errorf("--html must name a file")
		}
		if run.Compared {
			return withComparison(s, run, func(r *ranking.Report) error {
				if err := files.check(problemNames(r.Study)); err != nil {
					return err
				}
				return files.write(console, r)
			})
		}
		if files.CSV != "" || files.Out != "" {
			const format = "--csv and --out are for a comparison, which run %d is not; 'attune runs' lists their numbers"
			return usage.Errorf(format, run.ID)
		}
		if err := outfile.CheckReplace("--html", files.HTML); err != nil {
			return err
		}
		return console.writeFile(files.HTML, func(out io.Writer) error { return history.WriteHTML(out, s, run) })
	})
}
