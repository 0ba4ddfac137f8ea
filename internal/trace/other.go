//go:build !linux || !(amd64 || arm64)

package trace

import (
	"context"
	"os/exec"

	"github.com/attune/attune/core/inputs"
)

type system struct{}

// New returns a tracer that sees nothing, and says so in the log.
func New(log *inputs.Log) *Tracer {
	log.Unknown("files can be watched only on Linux")
	return &Tracer{log: log}
}

// Close does nothing.
func (*Tracer) Close() {}

// Offer reports that the evaluator is not traced.
func (*Tracer) Offer(*exec.Cmd) bool { return false }

// Wrap reports that the evaluator is not traced.
func (*Tracer) Wrap(*exec.Cmd) bool { return false }

// Start starts a command.
func Start(_ context.Context, cmd *exec.Cmd) error { return cmd.Start() }
