package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/proc"
)

const (
	// maxLine is the longest last line that is read.
	maxLine = 64 << 10
	// shownOutput is the most output that a failure keeps.
	shownOutput = 2000
)

// An execution is how a command went.
type execution struct {
	stdout, stderr string
	// status is empty after a success.
	status string
	took   time.Duration
}

// execute runs a command with env added to its environment, and lets the host learn what it reads.
func (e *evaluator) execute(ctx context.Context, command, env []string) (execution, error) {
	stdout := &proc.Tail{Size: maxLine}
	stderr := &proc.Tail{Size: shownOutput}
	result, err := proc.Command{
		Args:        command,
		Dir:         e.setup.Dir,
		Env:         env,
		Stdout:      stdout,
		Stderr:      stderr,
		OutputDelay: 200 * time.Millisecond,
		Traced:      true,
	}.Run(ctx)
	if result.State == nil {
		return execution{}, fmt.Errorf("cannot start %s: %w", command[0], err)
	}
	run := execution{stdout: stdout.String(), stderr: stderr.String(), took: result.Took}
	if !result.State.Success() {
		run.status = result.State.String()
	}
	return run, nil
}

func (run execution) lastLine() string {
	line := run.stdout[strings.LastIndexAny(run.stdout, "\r\n")+1:]
	return strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
}

func (run execution) fail(cause core.Cause, format string, args ...any) *core.Failure {
	output := strings.TrimSpace(run.stderr + "\n" + run.stdout[max(0, len(run.stdout)-shownOutput):])
	return &core.Failure{Cause: cause, Message: fmt.Sprintf(format, args...), Output: output}
}
