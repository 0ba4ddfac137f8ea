package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
)

func TestTargetsThatAreNotSearched(t *testing.T) {
	// The first target's second trial outlasts any run.
	const script = `[ $1 = 1 ] || { touch begun; sleep 600; }; echo 1`
	const targets = "[[target]]\nname = 'first'\n[[target]]\nname = 'second'\n"
	for flags, why := range map[string]string{
		"--time 3s": "the time ran out", "--total-budget 1": "the budget ran out", "": "the run was interrupted",
	} {
		dir := commandProblem(t, script, "", lowest)
		putFile(t, filepath.Join(dir, "p.toml"), contentOf(t, dir, "p.toml")+targets)
		run := attune(t, dir, "run p.toml -j 1 --strategy exhaustive "+flags)
		if flags == "" {
			need.Eventually(t, "the second trial begins", func() bool {
				_, err := os.Stat(filepath.Join(dir, "begun"))
				return err == nil
			})
			run.signal(syscall.SIGINT)
		}
		mentionsAll(t, run.exits(0).stdout.String(), "second\n  not searched: "+why, "Not searched: 1 of 2")

		var shown struct {
			Targets []struct {
				Searched bool
				Needed   float64 `json:"seconds_needed"`
			}
		}
		if err := json.Unmarshal([]byte(attune(t, dir, "show --json").exits(0).stdout.String()), &shown); err != nil {
			t.Fatal(err)
		}
		first, second := shown.Targets[0], shown.Targets[1]
		if !first.Searched || first.Needed != 0 || second.Searched || second.Needed == 0 {
			t.Errorf("%s: got %+v", flags, shown)
		}
	}
}

// A prover claims after two trials that there is no more to see. It fails if a run ends
// before that for any reason but its budget.
type prover struct{}

func (prover) Search(ctx context.Context, run core.Run) error {
	for range 2 {
		p, _ := run.Draw()
		_, err := run.Evaluate(ctx, p)
		if errors.Is(err, core.StopBudget) {
			return err
		} else if err != nil {
			return fmt.Errorf("no reason is given in %q", err.Error())
		}
	}
	return fmt.Errorf("all states are seen: %w", core.StopExhausted)
}

func TestAServedStrategyGivesAndGetsStops(t *testing.T) {
	dir := commandProblem(t, "echo $1", "", lowest)
	link(t, dir, "prover")
	for budget, want := range map[string]string{"1": "budget", "5": "exhausted"} {
		d := attune(t, dir, "run p.toml --json --strategy ./prover --budget "+budget).result()
		if got := d.Targets[0].Stop; got != want {
			t.Errorf("with a budget of %s the stop is %s", budget, got)
		}
	}
}
