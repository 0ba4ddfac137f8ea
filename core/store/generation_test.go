package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
)

func TestWhatNothingWatchesServesOnlyToResume(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	measured := func(interrupted bool) int {
		config := toy.Script(new(toy.Compiler), "halve")
		config.Description.Targets[0].Recipe = core.HashOf("a recipe")
		interrupt := make(chan struct{})
		config.Interrupt = interrupt
		config.Workers = []core.Evaluator{&toy.Tampered{After: func(request core.Request, _ *core.Build) error {
			if interrupted && request.Fresh {
				close(interrupt)
				interrupted = false
			}
			return nil
		}}}
		result, _ := toy.TuneWithStore(t, path, config)
		return result.Counts.Measured
	}
	first := measured(true)
	resumed := measured(false)
	again := measured(false)
	if first != 1 || resumed != 0 || again != 1 {
		t.Errorf("the runs measured %d, %d and %d points", first, resumed, again)
	}
}

func TestOnlyLastingFailuresAreReplayed(t *testing.T) {
	for cause, lasts := range map[core.Cause]bool{
		core.CauseTimeout: false, core.CauseMemory: false, core.CauseCrash: false, core.CauseBuild: false,
		core.CauseRun: false, "the board is busy": false, core.CauseOutput: true, core.CauseLimit: true,
		core.CauseGuard: true,
	} {
		path := filepath.Join(t.TempDir(), "store.db")
		failing := &toy.Tampered{After: func(core.Request, *core.Build) error { return &core.Failure{Cause: cause} }}
		toy.TuneWithStore(t, path, failing.Script("halve"))
		second, _ := toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "halve"))
		third, _ := toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "halve"))
		if (second.Counts.Failed == 1) != lasts || third.Counts.Attempted != 1 {
			t.Errorf("after a failure by %s: %+v, and then %+v", cause, second.Counts, third.Counts)
		}
	}
}

// releasedStore returns the path of a copy of one.
func releasedStore(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "store.db")
	data, err := os.ReadFile("testdata/format-2.db")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAReleasedWinnerIsGivenOnlyWithinItsSpace(t *testing.T) {
	path := releasedStore(t)
	config := storedRun()
	if read(t, path, config).Winners[1] == nil {
		t.Fatal("the winner is lost")
	}
	config.Description.Targets[1].Space.Params = []core.Param{{Name: "pad", Values: []core.Value{{Int: 8}}}}
	config.Description.Targets[1].Space.Starts = nil
	if winner := read(t, path, config).Winners[1]; winner != nil {
		t.Errorf("got %+v", winner.Point)
	}
}

func TestAReleasedWinnerOutlivesNewParameters(t *testing.T) {
	config := storedRun()
	target := &config.Description.Targets[1]
	target.Rules = core.HashOf("new")
	target.Space.Params = append(target.Space.Params, core.Param{Name: "new", Values: []core.Value{{Name: "default"}}})
	if winner := read(t, releasedStore(t), config).Winners[1]; winner == nil || !winner.Unjudged {
		t.Errorf("got %+v", winner)
	}
}

func TestAReleasedWinnerIsToBeJudgedByNewRules(t *testing.T) {
	path := releasedStore(t)
	config := storedRun()
	config.Description.Targets[1].Rules = core.HashOf("new")
	winners := read(t, path, config).Winners
	if winners[0].Unjudged || winners[1] == nil || !winners[1].Unjudged {
		t.Errorf("got %+v and %+v", winners[0], winners[1])
	}
}
