package plugins

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/trace"
	"github.com/attune/attune/plugins/internal/wire"
)

// An OpenFunc starts an evaluator. What it logs appears in the host's log.
type OpenFunc func(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error)

// ServeEvaluator answers the host until it is done. Call it from main, and print
// nothing to standard output before it.
func ServeEvaluator(open OpenFunc) {
	serve(func(s *grpc.Server, log hclog.Logger) { wire.RegisterEvaluatorServer(s, &server{open: open, log: log}) })
}

// ServeFunction is [ServeEvaluator] for an evaluator that only measures. Its space
// is the problem file's, and the setting timed lists its noisy metrics.
func ServeFunction(measure func(ctx context.Context, setup core.Setup, p core.Point) (core.Metrics, error)) {
	ServeEvaluator(EachTarget(func(_ context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
		return &function{setup, measure}, nil
	}))
}

type function struct {
	setup   core.Setup
	measure func(context.Context, core.Setup, core.Point) (core.Metrics, error)
}

func (f *function) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{MoreMetrics: true, Runs: true, OnlyRuns: true, Targets: []core.Target{{Name: filepath.Base(os.Args[0]), Space: f.setup.Space}}}
	if timed, ok := f.setup.Settings["timed"]; ok && json.Unmarshal(timed, &d.Timed) != nil {
		return nil, &core.SettingError{Key: "evaluator.timed", Message: `must be a list of metrics, such as ["ms"]`}
	}
	return d, nil
}

func (*function) Build(context.Context, core.Request) (*core.Build, error) { return &core.Build{}, nil }

func (f *function) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	return f.measure(ctx, f.setup, request.Point)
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
	err = json.Unmarshal([]byte(in.GetSettings()), &setup.Settings)
	for _, t := range in.GetTargets() {
		target := core.TargetSetup{Name: t.GetName()}
		err = cmp.Or(err, json.Unmarshal([]byte(t.GetSettings()), &target.Settings))
		setup.Targets = append(setup.Targets, target)
	}
	if err == nil {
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
	if in.GetTiming() {
		ctx = trace.Without(ctx)
	}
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

func (s *server) Check(ctx context.Context, in *wire.Choices) (*wire.Empty, error) {
	checker, ok := s.evaluator.(core.Checker)
	if !ok {
		return nil, errorToWire(errors.ErrUnsupported)
	}
	return &wire.Empty{}, errorToWire(checker.Check(ctx, each(in.GetChoices(), choiceFromWire)))
}

func (s *server) Show(ctx context.Context, in *wire.Request) (*wire.Views, error) {
	shower, ok := s.evaluator.(core.Shower)
	if !ok {
		return nil, errorToWire(errors.ErrUnsupported)
	}
	views, err := shower.Show(ctx, requestFromWire(in))
	return &wire.Views{Views: each(views, viewToWire)}, errorToWire(err)
}
