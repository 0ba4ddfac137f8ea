package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins/internal/wire"
)

// An OpenFunc starts an evaluator. What it logs appears in the host's log.
type OpenFunc func(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error)

// Serve answers the host until it is done. Call it from main, and print nothing
// to standard output before it.
func Serve(open OpenFunc) {
	if fd, err := strconv.Atoi(os.Getenv(lifelineEnv)); err == nil {
		syscall.CloseOnExec(fd)
		go followHost(os.NewFile(uintptr(fd), "lifeline"))
	}
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: os.Stderr, JSONFormat: true})
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{evaluatorName: evaluatorPlugin{server: &server{open: open, log: log}}},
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

// A server passes gRPC calls to an evaluator.
type server struct {
	wire.UnimplementedEvaluatorServer
	open      OpenFunc
	log       hclog.Logger
	evaluator core.Evaluator
}

func (s *server) Open(ctx context.Context, in *wire.Setup) (_ *wire.Empty, err error) {
	setup := core.Setup{Dir: in.GetDir(), Timeout: time.Duration(in.GetTimeoutNanoseconds()), Memory: in.GetMemoryBytes(), Scratch: in.GetScratch(), Space: spaceFromWire(in.GetSpace()), Needs: in.GetNeeds()}
	if err = json.Unmarshal([]byte(in.GetSettings()), &setup.Settings); err == nil {
		s.evaluator, err = s.open(ctx, setup, s.log)
	}
	return &wire.Empty{}, errorToWire(err)
}

func (s *server) Describe(ctx context.Context, _ *wire.Empty) (*wire.Description, error) {
	description, err := s.evaluator.Describe(ctx)
	if err != nil {
		return nil, errorToWire(err)
	}
	return descriptionToWire(description), nil
}

func (s *server) Build(ctx context.Context, in *wire.Request) (*wire.Built, error) {
	build, err := s.evaluator.Build(ctx, requestFromWire(in))
	if err != nil {
		return nil, errorToWire(err)
	}
	return buildToWire(build), nil
}

func (s *server) Measure(ctx context.Context, in *wire.Request) (*wire.Metrics, error) {
	metrics, err := s.evaluator.Measure(ctx, requestFromWire(in))
	return &wire.Metrics{Values: metrics}, errorToWire(err)
}

func (s *server) Estimate(ctx context.Context, in *wire.Request) (*wire.Metrics, error) {
	estimator, ok := s.evaluator.(core.Estimator)
	if !ok {
		return nil, errorToWire(errors.ErrUnsupported)
	}
	metrics, err := estimator.Estimate(ctx, requestFromWire(in))
	return &wire.Metrics{Values: metrics}, errorToWire(err)
}

func (s *server) Export(ctx context.Context, in *wire.Choices) (*wire.Files, error) {
	exporter, ok := s.evaluator.(core.Exporter)
	if !ok {
		return nil, errorToWire(errors.ErrUnsupported)
	}
	export, err := exporter.Export(ctx, each(in.GetChoices(), choiceFromWire))
	if err != nil {
		return nil, errorToWire(err)
	}
	return &wire.Files{Files: export.Files, Command: export.Command}, nil
}

func (s *server) Rebuild(ctx context.Context, in *wire.Choices) (*wire.Rebuilt, error) {
	exporter, ok := s.evaluator.(core.Exporter)
	if !ok {
		return nil, errorToWire(errors.ErrUnsupported)
	}
	metrics, err := exporter.Rebuild(ctx, each(in.GetChoices(), choiceFromWire))
	return &wire.Rebuilt{Metrics: each(metrics, metricsToWire)}, errorToWire(err)
}
