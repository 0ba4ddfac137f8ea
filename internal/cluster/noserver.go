//go:build noserver

package cluster

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core/usage"
)

// Listen refuses: the tag leaves out the server, which is a seventh of a first build.
func Listen(context.Context, string, Access, hclog.Logger) (*Coordinator, error) {
	return nil, usage.Errorf("--listen needs the server, which scripts/try leaves out; " +
		"use the attune of 'go install ./cmd/attune', or --nats")
}
