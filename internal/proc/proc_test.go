package proc_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/proc"
)

func shell(script string) proc.Command { return proc.Command{Args: []string{"sh", "-c", script}} }

// firstNumber waits for a program to print a process ID.
func firstNumber(t *testing.T, output fmt.Stringer) (pid int) {
	t.Helper()
	need.Eventually(t, "the program has printed a number", func() bool {
		_, err := fmt.Sscan(output.String(), &pid)
		return err == nil
	})
	return pid
}

func TestCommandGetsItsInputFolderAndEnvironment(t *testing.T) {
	t.Setenv("INHERITED", "old")
	command := shell(`cat - file; echo " $INHERITED" >&2; echo "$ADDED"`)
	command.Dir = need.Files(t, map[string]string{"file": "file"})
	command.Env = []string{"ADDED=new"}
	command.Stdin = strings.NewReader("input ")
	if got, err := command.CombinedOutput(t.Context()); err != nil || got != "input file old\nnew\n" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestFailureKeepsTheEndOfTheOutput(t *testing.T) {
	stderr := &proc.Tail{Size: 13}
	command := shell("seq 100000 >&2; exit 3")
	command.Stderr = stderr
	result, err := command.Run(t.Context())
	if _, ok := errors.AsType[*exec.ExitError](err); !ok || result.State.ExitCode() != 3 || result.TimedOut {
		t.Errorf("got %+v and %v", result, err)
	}
	if got := stderr.String(); got != "99999\n100000" {
		t.Errorf("the tail is %q", got)
	}
}

func TestMissingProgramHasNoState(t *testing.T) {
	command := proc.Command{Args: []string{"attune-no-such-program"}, Stdout: &proc.Tail{}}
	if result, err := command.Run(t.Context()); !errors.Is(err, exec.ErrNotFound) || result.State != nil {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestChildStaysInTheGroupUnlessAsked(t *testing.T) {
	for _, isolation := range []proc.Isolation{proc.SameGroup, proc.NewGroup, proc.NewSession} {
		command := shell("cut -d' ' -f5 /proc/$$/stat")
		command.Isolation = isolation
		group, err := command.Output(t.Context())
		same := strings.TrimSpace(group) == strconv.Itoa(syscall.Getpgrp())
		if err != nil || same != (isolation == proc.SameGroup) {
			t.Errorf("isolation %d gave the group %q and %v", isolation, group, err)
		}
	}
}

func TestTimeoutKillsTheWholeGroup(t *testing.T) {
	output := &proc.Tail{Size: 100}
	command := shell("sleep 600 & echo $!; wait")
	command.Stdout = output
	command.Isolation = proc.NewGroup
	command.Timeout = time.Second
	if result, err := command.Run(t.Context()); err == nil || !result.TimedOut {
		t.Errorf("got %+v and %v", result, err)
	}
	need.Gone(t, firstNumber(t, output))
}

func TestOutputThatIsHeldOpenCostsNoTime(t *testing.T) {
	output := &proc.Tail{Size: 100}
	command := shell("sleep 600 & echo $!")
	command.Stdout = output
	command.OutputDelay = time.Second
	result, err := command.Run(t.Context())
	if err != nil || result.Took >= command.OutputDelay {
		t.Errorf("got %+v and %v", result, err)
	}
	if err := syscall.Kill(firstNumber(t, output), syscall.SIGKILL); err != nil {
		t.Error(err)
	}
}

func TestMemoryOfDescendantsCounts(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	output := &proc.Tail{Size: 100}
	command := shell("echo $$; { head -c 100000000 /dev/zero; sleep 600; } | tail")
	command.Stdout = output
	command.Isolation = proc.NewGroup
	process, err := command.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	group := proc.Group{Leader: firstNumber(t, output)}
	if !group.WatchMemory(ctx, 50e6) || group.LeaderMemory() > 50e6 {
		t.Errorf("the cap was not passed by a descendant; the leader holds %d bytes", group.LeaderMemory())
	}
	group.Kill()
	if result, _ := process.Wait(); result.State.Success() || result.TimedOut {
		t.Errorf("got %+v", result)
	}
}
