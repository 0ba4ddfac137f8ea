package trace

import (
	"context"
	"os/exec"

	"github.com/attune/attune/internal/trace/notrace"
)

// Run is cmd.Run by way of [Start].
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := Start(ctx, cmd); err != nil {
		return err
	}
	return cmd.Wait()
}

// Without returns a context under which [Run] does not trace.
func Without(ctx context.Context) context.Context { return notrace.Mark(ctx) }
