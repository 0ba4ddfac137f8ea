// Package plugins runs evaluators and strategies as processes of their own, over
// go-plugin's gRPC. [ServeStrategy], [ServeEvaluator] and [ServeFunction] are the
// plugin's side. A [Host] and a [Strategy] supervise the other: compilers crash
// and hang on odd inputs, and so does new code.
package plugins

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/internal/overtime"
)

var handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "ATTUNE_PLUGIN", MagicCookieValue: "attune"}

const (
	// pluginName is the plugin's name within go-plugin.
	pluginName = "attune"
	// lifelineEnv holds the number of a descriptor that reaches its end when the
	// host dies, however it dies.
	lifelineEnv = "ATTUNE_LIFELINE"
	// scratchEnv holds the folder that the host would have removed.
	scratchEnv = overtime.ScratchEnv
	// maxMessage replaces gRPC's 4 MB, which a point with many parts can pass.
	maxMessage = 256 << 20
	// window is fixed, or gRPC would size it with a ping after every message.
	window = 4 << 20
)

// service ties gRPC to go-plugin. Only the plugin's side registers a server.
type service struct {
	plugin.NetRPCUnsupportedPlugin
	register func(*grpc.Server)
}

func (s service) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	s.register(server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
