// Package plugins is for the author of a strategy or an evaluator that runs as a program of its own.
// Its main function calls [ServeStrategy], [ServeEvaluator] or [ServeFunction], which answer attune
// until it is done. A plugin in another language implements attune.proto.
package plugins

import (
	"context"
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/internal/protocol"
)

const (
	// maxMessageSize replaces gRPC's 4 MB, which a point with many parts can pass.
	maxMessageSize = 256 << 20
	// streamWorkers are goroutines that gRPC keeps, so that a call need not grow a new stack.
	streamWorkers = 4
)

// serve answers the host with the service that register adds.
func serve(register func(*grpc.Server, hclog.Logger)) {
	if fd, err := strconv.Atoi(os.Getenv(protocol.HostPipeEnv)); err == nil {
		syscall.CloseOnExec(fd)
		go exitWithHost(os.NewFile(uintptr(fd), "host pipe"))
	}
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: os.Stderr, JSONFormat: true})
	ownOptions := []grpc.ServerOption{
		grpc.UnaryInterceptor(restoreOutput(os.Stderr)),
		grpc.MaxRecvMsgSize(maxMessageSize),
		grpc.StaticStreamWindowSize(protocol.WindowSize),
		grpc.StaticConnWindowSize(protocol.WindowSize),
		grpc.NumStreamWorkers(streamWorkers),
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: protocol.Handshake,
		Plugins:         protocol.Plugins(func(s *grpc.Server) { register(s, log) }),
		Logger:          log,
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, ownOptions...)...)
		},
	})
}

// restoreOutput sends all that the plugin prints to stderr, from the first call on. By then go-plugin has
// replaced both files with pipes that it sends on over gRPC, which loses what is printed just before a crash.
func restoreOutput(stderr *os.File) grpc.UnaryServerInterceptor {
	restore := sync.OnceFunc(func() {
		os.Stdout = stderr
		os.Stderr = stderr
	})
	return func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		restore()
		return handle(ctx, in)
	}
}

// exitWithHost ends this process and all that it started once the host is gone.
// go-plugin leaves a plugin running when its host is killed.
func exitWithHost(hostPipe *os.File) {
	// Nobody is left to hear of an error here.
	_, _ = io.Copy(io.Discard, hostPipe)
	_ = os.RemoveAll(os.Getenv(protocol.ScratchEnv))
	_ = syscall.Kill(0, syscall.SIGKILL) // The whole group, which a wrapper script may lead.
	os.Exit(1)
}
