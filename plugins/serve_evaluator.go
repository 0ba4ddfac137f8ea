package plugins

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
	"github.com/attune/attune/internal/trace/notrace"
)

// An OpenFunc starts an evaluator. What it logs appears in the host's log.
type OpenFunc func(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error)

// ServeEvaluator answers the host until it is done. Call it from main, and print
// nothing to standard output before it.
func ServeEvaluator(open OpenFunc) {
	serve(func(s *grpc.Server, log hclog.Logger) {
		wire.RegisterEvaluatorServer(s, &evaluatorServer{open: open, log: log})
	})
}

// An evaluatorServer passes gRPC calls to an evaluator.
type evaluatorServer struct {
	wire.UnimplementedEvaluatorServer
	open      OpenFunc
	log       hclog.Logger
	evaluator core.Evaluator
}

func (*evaluatorServer) Knows(context.Context, *wire.Empty) (*wire.Knowledge, error) {
	return &wire.Knowledge{AllKinds: true}, nil
}

func (s *evaluatorServer) Open(ctx context.Context, in *wire.Setup) (*wire.Empty, error) {
	setup, err := protocol.SetupFromWire(in)
	if err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	s.evaluator, err = s.open(ctx, setup, s.log)
	return &wire.Empty{}, protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Describe(ctx context.Context, _ *wire.Empty) (*wire.Description, error) {
	description, err := s.evaluator.Describe(ctx)
	if err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	return protocol.DescriptionToWire(description), nil
}

func (s *evaluatorServer) Build(ctx context.Context, in *wire.Request) (*wire.Built, error) {
	build, err := s.evaluator.Build(ctx, protocol.RequestFromWire(in))
	if err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	return protocol.BuildToWire(build), nil
}

func (s *evaluatorServer) Measure(ctx context.Context, in *wire.Request) (*wire.Metrics, error) {
	if in.GetTiming() {
		ctx = notrace.Mark(ctx)
	}
	metrics, err := s.evaluator.Measure(ctx, protocol.RequestFromWire(in))
	return &wire.Metrics{Values: metrics}, protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Estimate(ctx context.Context, in *wire.Request) (*wire.Metrics, error) {
	estimator, ok := s.evaluator.(core.Estimator)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	metrics, err := estimator.Estimate(ctx, protocol.RequestFromWire(in))
	return &wire.Metrics{Values: metrics}, protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Export(ctx context.Context, in *wire.Choices) (*wire.Files, error) {
	exporter, ok := s.evaluator.(core.Exporter)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	export, err := exporter.Export(ctx, protocol.ChoicesFromWire(in))
	if err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	return protocol.ExportToWire(export), nil
}

func (s *evaluatorServer) Rebuild(ctx context.Context, in *wire.Choices) (*wire.Rebuilt, error) {
	exporter, ok := s.evaluator.(core.Exporter)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	metrics, err := exporter.Rebuild(ctx, protocol.ChoicesFromWire(in))
	return protocol.RebuiltToWire(metrics), protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Check(ctx context.Context, in *wire.Choices) (*wire.Empty, error) {
	checker, ok := s.evaluator.(core.Checker)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	err := checker.Check(ctx, protocol.ChoicesFromWire(in))
	return &wire.Empty{}, protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Show(ctx context.Context, in *wire.Request) (*wire.Views, error) {
	shower, ok := s.evaluator.(core.Shower)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	views, err := shower.Show(ctx, protocol.RequestFromWire(in))
	return protocol.ViewsToWire(views), protocol.ErrorToWire(err)
}

func (s *evaluatorServer) FunctionSizes(ctx context.Context, in *wire.Choice) (*wire.Metrics, error) {
	sizer, ok := s.evaluator.(core.Sizer)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	sizes, err := sizer.FunctionSizes(ctx, protocol.ChoiceFromWire(in))
	return protocol.MetricsToWire(sizes), protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Examine(ctx context.Context, in *wire.Choice) (*wire.Examined, error) {
	examiner, ok := s.evaluator.(core.Examiner)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	examination, err := examiner.Examine(ctx, protocol.ChoiceFromWire(in))
	return protocol.ExaminationToWire(examination), protocol.ErrorToWire(err)
}

func (s *evaluatorServer) Image(ctx context.Context, in *wire.Choices) (*wire.LinkedImage, error) {
	imager, ok := s.evaluator.(core.Imager)
	if !ok {
		return nil, protocol.ErrorToWire(errors.ErrUnsupported)
	}
	image, err := imager.Image(ctx, protocol.ChoicesFromWire(in))
	if err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	return protocol.ImageToWire(image), nil
}
