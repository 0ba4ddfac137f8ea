package hazard

import (
	"errors"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attune/attune/core"
)

const crashIn = "HAZARD_TEST_FOLDER"

var fatal, harmless = core.HashOf("fatal"), core.HashOf("harmless")

// The test binary is also a process that dies on a step.
func TestMain(m *testing.M) {
	if folder := os.Getenv(crashIn); folder != "" {
		l, _ := Open(folder)
		_ = l.Do(harmless, "one step", func() error { return nil })
		_ = l.Do(fatal, "another", func() error { os.Exit(3); return nil })
	}
	os.Exit(m.Run())
}

func isAllowed(t *testing.T, folder string, step core.Hash) bool {
	l, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	ran := false
	err = l.Do(step, "it", func() error { ran = true; return nil })
	if ran != (err == nil) {
		t.Fatalf("it ran: %v, and gave %v", ran, err)
	}
	return ran
}

func TestAStepThatKillsTwiceIsNotTakenAgain(t *testing.T) {
	folder := t.TempDir()
	for deaths := 1; deaths <= 2; deaths++ {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), crashIn+"="+folder)
		if err := child.Run(); child.ProcessState.ExitCode() != 3 {
			t.Fatal(err)
		}
		if isAllowed(t, folder, fatal) != (deaths == 1) || !isAllowed(t, folder, harmless) {
			t.Errorf("wrong after %d deaths", deaths)
		}
	}
}

func TestAStepThatHangsIsGivenUpForGood(t *testing.T) {
	folder := t.TempDir()
	l, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	var isOver atomic.Bool
	defer isOver.Store(true)
	spin := func() error {
		for !isOver.Load() {
			continue
		}
		return nil
	}
	err = l.Watch(50*time.Millisecond, func() error { return l.Do(fatal, "it", spin) })
	if failure, ok := errors.AsType[*core.Failure](err); !ok || failure.Cause != core.CauseTimeout {
		t.Fatalf("got %v", err)
	}
	if !isAllowed(t, folder, fatal) {
		t.Error("the step of a process that lives is banned")
	}
	if err := l.file.Close(); err != nil || isAllowed(t, folder, fatal) {
		t.Errorf("the step is allowed after its process has ended (%v)", err)
	}
}
