package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/store/internal/database"
	"github.com/attune/attune/internal/toy"
)

// storedRun is the run that each store of testdata holds. It draws no random numbers, so that
// only a change to the store can change what it finds there.
func storedRun() core.Config {
	config := new(toy.Compiler).Config(toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		var batch []core.Point
		for _, first := range []string{"", "halve", "trim", "rename", "halve halve trim", "mark sweep"} {
			for _, phase := range run.Space().Phases {
				whole, parted := toy.Point(first+" "+phase.Name), toy.Point(phase.Name)
				parted.Parts = map[string][]string{"f": toy.Point(first).Sequence}
				batch = append(batch, whole, parted)
			}
		}
		_, err := run.Evaluate(ctx, batch...)
		return err
	}), 0, 1)
	config.Label = search.Label{Problem: "toy.toml", Strategy: "listed"}
	config.Description.Targets[1].Baseline = nil
	return config
}

// contents is all that a store tells of its runs.
type contents struct {
	Runs    []store.Run
	Trials  []store.Trial
	Winners []*core.Score
}

func read(t *testing.T, path string, config core.Config) (c contents) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := store.Open(path)
	must(err)
	c.Runs, err = s.Runs()
	must(err)
	for _, run := range c.Runs {
		must(s.Trials(run.ID, func(trial store.Trial) error { c.Trials = append(c.Trials, trial); return nil }))
	}
	for _, target := range config.Description.Targets {
		winner, err := s.Winner(&target, config.Objective)
		must(err)
		c.Winners = append(c.Winners, winner)
	}
	must(s.Close())
	return c
}

// The files were written by the first release of each format. Never write one again.
func TestStoresOfEveryReleaseOpenWhole(t *testing.T) {
	const firstReleased = 2
	fileOf := func(format int) string { return fmt.Sprintf("testdata/format-%d.db", format) }
	if _, err := os.Stat(fileOf(database.Format)); err != nil {
		toy.TuneWithStore(t, fileOf(database.Format), storedRun())
		t.Fatalf("the format is new; commit %s", fileOf(database.Format))
	}
	today, config := filepath.Join(t.TempDir(), "store.db"), storedRun()
	result, trials := toy.TuneWithStore(t, today, config)
	want := read(t, today, config)
	if counts := result.Counts; counts.Failed == 0 || counts.Equivalent == 0 || want.Winners[1].Point == nil {
		t.Fatalf("the run should store failures, hits and a winner: %+v", counts)
	}
	untimed := cmp.Options{toy.Same, cmpopts.EquateNaNs(), cmpopts.IgnoreFields(store.Run{}, "Started", "Took"), cmpopts.IgnoreFields(store.Trial{}, "Took", "BuildTook", "StrategyTook")}

	for format := firstReleased; format <= database.Format; format++ {
		path := filepath.Join(t.TempDir(), "store.db")
		data, err := os.ReadFile(fileOf(format))
		if err == nil {
			err = os.WriteFile(path, data, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, read(t, path, config), untimed); diff != "" {
			t.Errorf("format %d reads differently: %s", format, diff)
		}
		again, replayed := toy.TuneWithStore(t, path, storedRun())
		if diff := cmp.Diff(trials, replayed, toy.Same); diff != "" || again.Counts.Attempted != again.Counts.Proposed {
			t.Errorf("format %d resumes with %+v: %s", format, again.Counts, diff)
		}
	}
}
