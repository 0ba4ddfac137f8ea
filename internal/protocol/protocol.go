// Package protocol has what both ends of a plugin's connection share: the terms of its start, and the
// converters between attune's types and the messages of plugins/attune.proto. The generated code is in
// package wire. Workers on other machines use the same messages.
//
// XToWire makes the message for an X, and XFromWire reads it. A nil message is read as an empty one.
package protocol

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/attune/attune/internal/overtime"
)

// Handshake is what go-plugin compares as a plugin starts.
var Handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "ATTUNE_PLUGIN", MagicCookieValue: "attune"}

const (
	// PluginName is the plugin's name within go-plugin.
	PluginName = "attune"
	// HostPipeEnv holds the descriptor of a pipe that reaches its end when the host dies, however it dies.
	HostPipeEnv = "ATTUNE_LIFELINE"
	// ScratchEnv holds the folder that the plugin removes if the host dies.
	ScratchEnv = overtime.ScratchEnv
	// WindowSize is fixed, or gRPC would size its window with a ping after every message.
	WindowSize = 4 << 20
	// CodeExhausted ends the stream of a strategy that has returned core.StopExhausted.
	CodeExhausted = codes.OutOfRange
)

// Plugins ties gRPC to go-plugin. The plugin's side registers its server. The host passes nil, and
// is dispensed the [*grpc.ClientConn].
func Plugins(register func(*grpc.Server)) plugin.PluginSet {
	return plugin.PluginSet{PluginName: service{register: register}}
}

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
