//go:build noserver

package cluster

import (
	"context"

	"github.com/hashicorp/go-hclog"
)

// Listen refuses: the tag leaves out the server, which is a seventh of a first build.
func Listen(context.Context, string, Access, hclog.Logger) (*Coordinator, error) {
	return nil, mistake("--listen needs the server, which scripts/try leaves out; use the attune of 'go install ./cmd/attune', or --nats")
}
