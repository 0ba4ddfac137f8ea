// Package plugins runs evaluators as processes of their own, over go-plugin's
// gRPC. [Serve] is the evaluator's side, and a [Host] supervises the other:
// compilers crash and hang on odd inputs, and each time must cost one trial.
package plugins

//go:generate protoc --go_out=internal/wire --go_opt=paths=source_relative --go-grpc_out=internal/wire --go-grpc_opt=paths=source_relative evaluator.proto

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/plugins/internal/wire"
)

var handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "ATTUNE_PLUGIN", MagicCookieValue: "attune"}

const (
	// evaluatorName is the plugin's name within go-plugin.
	evaluatorName = "evaluator"
	// lifelineEnv holds the number of a descriptor that reaches its end when the
	// host dies, however it dies.
	lifelineEnv = "ATTUNE_LIFELINE"
	// scratchEnv holds the folder that the host would have removed.
	scratchEnv = "ATTUNE_SCRATCH"
	// maxMessage replaces gRPC's 4 MB, which a point with many parts can pass.
	maxMessage = 256 << 20
	// window is fixed, or gRPC would size it with a ping after every message.
	window = 4 << 20
)

// evaluatorPlugin ties the service to go-plugin. Only the evaluator's side has
// a server.
type evaluatorPlugin struct {
	plugin.NetRPCUnsupportedPlugin
	server wire.EvaluatorServer
}

func (p evaluatorPlugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	wire.RegisterEvaluatorServer(s, p.server)
	return nil
}

func (evaluatorPlugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return wire.NewEvaluatorClient(conn), nil
}
