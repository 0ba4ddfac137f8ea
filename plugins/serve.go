package plugins

import (
	"io"
	"os"
	"strconv"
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
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{pluginName: service{register: func(s *grpc.Server) { register(s, log) }}},
		Logger:          log,
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(maxMessage), grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window), grpc.NumStreamWorkers(4))...)
		},
	})
}

// followHost ends this process and all that it started once the host is gone.
// go-plugin leaves a plugin running when its host is killed.
func followHost(lifeline *os.File) {
	// Nobody is left to hear of an error here.
	_, _ = io.Copy(io.Discard, lifeline)
	_ = os.RemoveAll(os.Getenv(scratchEnv))
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}
