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
)

func serve(register func(*grpc.Server, hclog.Logger)) {
	if fd, err := strconv.Atoi(os.Getenv(lifelineEnv)); err == nil {
		syscall.CloseOnExec(fd)
		go followHost(os.NewFile(uintptr(fd), "lifeline"))
	}
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: os.Stderr, JSONFormat: true})
	// go-plugin replaces both files with pipes that it sends on over gRPC, which loses
	// a plugin's last words. By the first call it has done so, and they can be put right.
	stderr := os.Stderr
	toLog := sync.OnceFunc(func() { os.Stdout, os.Stderr = stderr, stderr })
	first := grpc.UnaryInterceptor(func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		toLog()
		return handle(ctx, in)
	})
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{pluginName: service{register: func(s *grpc.Server) { register(s, log) }}},
		Logger:          log,
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, first, grpc.MaxRecvMsgSize(maxMessage), grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window), grpc.NumStreamWorkers(4))...)
		},
	})
}

// followHost ends this process and all that it started once the host is gone.
// go-plugin leaves a plugin running when its host is killed.
func followHost(lifeline *os.File) {
	// Nobody is left to hear of an error here.
	_, _ = io.Copy(io.Discard, lifeline)
	_ = os.RemoveAll(os.Getenv(scratchEnv))
	_ = syscall.Kill(0, syscall.SIGKILL) // The whole group, which a wrapper script may lead.
	os.Exit(1)
}
