package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/report/history"
)

// storeCommand gives a command the store and its runs.
func storeCommand(cmd *cobra.Command, do func(f *problemFlags, store *storefile.Store, runs []storefile.Run, args []string) error) *cobra.Command {
	var f problemFlags
	f.registerStore(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return f.withStore(func(store *storefile.Store) error {
			runs, err := store.Runs()
			if err != nil {
				return err
			}
			return do(&f, store, runs, args)
		})
	}
	return cmd
}

// oneRunCommand gives a command the run that is named, or the last.
func oneRunCommand(cmd *cobra.Command, do func(*storefile.Store, storefile.Run) error) *cobra.Command {
	cmd.Args = cobra.MaximumNArgs(1)
	return storeCommand(cmd, func(f *problemFlags, store *storefile.Store, runs []storefile.Run, args []string) error {
		if len(args) == 0 {
			if runs = slices.DeleteFunc(runs, func(r storefile.Run) bool { return r.Compared }); len(runs) == 0 {
				return fmt.Errorf("store %s lists no run of 'attune run'; make one first", f.store)
			}
			return do(store, runs[len(runs)-1])
		}
		run, err := findRun(runs, args[0])
		if err != nil {
			return err
		} else if run.Compared {
			return usage.Errorf("run %d is a comparison; repeat it with --html or --csv, which replays it from the store", run.ID)
		}
		return do(store, run)
	})
}

func findRun(runs []storefile.Run, number string) (storefile.Run, error) {
	if i := slices.IndexFunc(runs, func(r storefile.Run) bool { return strconv.Itoa(r.ID) == number }); i >= 0 {
		return runs[i], nil
	}
	return storefile.Run{}, usage.Errorf("the store has no run %q; 'attune runs' lists their numbers", number)
}

type jsonListed struct {
	ID        int       `json:"id"`
	Started   time.Time `json:"started"`
	Problem   string    `json:"problem"`
	Strategy  string    `json:"strategy"`
	Seed      int64     `json:"seed"`
	Objective string    `json:"objective"`
	Trials    int       `json:"trials"`
	State     string    `json:"state"`
	Best      *float64  `json:"best"`
}

func listed(r storefile.Run) (l jsonListed, gain string) {
	l = jsonListed{r.ID, r.Started, r.Problem, r.Strategy, int64(r.Seed), r.Objective.String(), r.Trials, "unfinished", nil}
	if r.Compared {
		l.State = "comparison"
	} else if r.Result != nil {
		baseline, best := totals(r.Result.Targets)
		if l.State, gain = "finished", cell.Change(baseline, best); !math.IsNaN(best) {
			l.Best = &best
		}
	}
	return l, gain
}

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "List the runs in a store", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	return storeCommand(cmd, func(_ *problemFlags, _ *storefile.Store, runs []storefile.Run, _ []string) error {
		all, rows := []jsonListed{}, []string{"run\tstarted\tproblem\tstrategy\tseed\ttrials\tstate\tbest\tchange"}
		for _, r := range runs {
			l, gain := listed(r)
			best, trials := "-", strconv.Itoa(l.Trials)
			if l.Best != nil {
				best = cell.Number(*l.Best)
			} else if r.Compared {
				trials = "-"
			}
			all, rows = append(all, l), append(rows, fmt.Sprintf("%d\t%s\t%s\t%s\t%d\t%s\t%s\t%s\t%s", l.ID, l.Started.Format("2006-01-02 15:04"), shellescape.StripUnsafe(l.Problem), shellescape.StripUnsafe(l.Strategy), l.Seed, trials, l.State, best, gain))
		}
		if *asJSON {
			return writeJSON(os.Stdout, map[string]any{"format": jsonFormat, "runs": all})
		}
		return writeRows(os.Stdout, rows)
	})
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [RUN]", Short: "Print the result of a run again; without a number, of the last"}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return oneRunCommand(cmd, func(_ *storefile.Store, run storefile.Run) error {
		if run.Result == nil {
			return fmt.Errorf("run %d has no result: it is under way, or was abandoned, at %d trials. Its command carries on from there, and 'attune report %[1]d' shows those so far", run.ID, run.Trials)
		}
		r := report{Result: run.Result, objective: run.Objective, tools: run.Tools, strategy: run.Strategy, seed: int64(run.Seed), took: run.Took}
		if *asJSON {
			return r.writeJSON(os.Stdout)
		}
		return r.writeSummary(os.Stdout)
	})
}

func trialsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trials [RUN]", Short: "Print the trials of a run as CSV", Example: "  attune trials > trials.csv"}
	return oneRunCommand(cmd, func(store *storefile.Store, run storefile.Run) error {
		out := bufio.NewWriter(os.Stdout)
		err := history.WriteCSV(out, store, run)
		return cmp.Or(err, out.Flush())
	})
}

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report [RUN]", Short: "Write a page of a run: its convergence, what the cache saved, what mattered and what failed"}
	path := cmd.Flags().String("html", "run.html", "write to this `FILE`")
	return oneRunCommand(cmd, func(store *storefile.Store, run storefile.Run) error {
		if *path == "" {
			return usage.Errorf("--html must name a file")
		} else if err := outfile.CheckReplace("--html", *path); err != nil {
			return err
		}
		return writeFile(*path, func(out io.Writer) error { return history.WriteHTML(out, store, run) })
	})
}

func trimCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trim [RUN...]",
		Short: "Remove runs from a store, and shrink it",
		Long: `Remove runs from a store, and shrink it.

Cached trials go with the last run that used them. The winners stay, for export.`,
		Example: "  attune trim --keep 3\n  attune trim 4 7",
	}
	keep := cmd.Flags().Int("keep", 0, "remove all but the last `N` runs")
	dry := cmd.Flags().Bool("dry-run", false, "only name the runs that would go")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("keep") == (len(args) > 0) || *keep < 0 {
			return errors.New("name the runs to remove, or else give --keep with how many are to stay")
		}
		return nil
	}
	return storeCommand(cmd, func(f *problemFlags, store *storefile.Store, runs []storefile.Run, args []string) error {
		var numbers []int
		for _, arg := range args {
			run, err := findRun(runs, arg)
			if err != nil {
				return err
			}
			numbers = append(numbers, run.ID)
		}
		for i := 0; len(args) == 0 && i < len(runs)-*keep; i++ {
			numbers = append(numbers, runs[i].ID)
		}
		if numbers = slices.Compact(slices.Sorted(slices.Values(numbers))); numbers == nil {
			say("There is nothing to remove.")
			return nil
		} else if *dry {
			say("This would remove the runs %v.", numbers)
			return nil
		}
		before := sizeOf(f.store)
		if err := store.Remove(numbers...); err != nil {
			return err
		}
		say("Removed the runs %v. %s went from %s to %s.", numbers, f.store, before, sizeOf(f.store))
		return nil
	})
}

func sizeOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "nothing"
	}
	return humanize.Bytes(uint64(info.Size()))
}
