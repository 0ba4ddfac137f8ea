package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/plugins/internal/wire"
)

// ServeStrategy answers the host until it is done. Call it from main, and print
// nothing to standard output before it. If the strategy is a pointer to a struct,
// its fields are its options, as [settings.Configure] sets them.
func ServeStrategy(strategy core.Strategy) {
	serve(func(s *grpc.Server, _ hclog.Logger) {
		wire.RegisterStrategyServer(s, &strategyServer{strategy: strategy})
	})
}

// A strategyServer gives a strategy its own copy of each space. A model may ask
// hundreds of questions about the space for one trial, and a round trip for each
// would take longer than the trial.
type strategyServer struct {
	wire.UnimplementedStrategyServer
	strategy core.Strategy
	spaces   sync.Map
}

// An overError is what a strategy gets in place of the host's own error, whose text it has.
type overError string

func (e overError) Error() string { return string(e) }

// Unwrap returns the reason, with which the text ends, if the run came to a regular stop.
func (e overError) Unwrap() error {
	reasons := []core.Stop{core.StopBudget, core.StopExhausted, core.StopConverged, core.StopTime, core.StopInterrupted}
	for _, reason := range reasons {
		if strings.HasSuffix(string(e), "the run is over: "+string(reason)) {
			return reason
		}
	}
	return nil
}

// codeExhausted ends the stream of a strategy that has returned [core.StopExhausted].
const codeExhausted = codes.OutOfRange

func (s *strategyServer) Open(_ context.Context, in *wire.Options) (*wire.Manifest, error) {
	var options core.Settings
	err := json.Unmarshal([]byte(in.GetValues()), &options)
	if err == nil {
		err = settings.Configure(s.strategy, options)
	}
	joint, ok := s.strategy.(core.JointStrategy)
	return &wire.Manifest{Joint: ok && joint.Joint()}, errorToWire(err)
}

func (s *strategyServer) Search(stream wire.Strategy_SearchServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	var targets []core.Remote
	for _, run := range first.GetRuns() {
		l := &line{stream: stream, targets: run.GetTargets(), remaining: int(run.GetRemaining())}
		space, err := s.space(l, run.GetSpaceId())
		if err != nil {
			return errorToWire(err)
		}
		targets = append(targets, core.Remote{
			Target: l.targets[0], Group: run.GetGroup(), Space: space, Seed: run.GetSeed(), Baseline: run.GetBaseline(),
			Remaining: func() int { return l.remaining }, Evaluate: l.evaluate, Estimate: l.estimate,
		})
	}
	share := func(group string, targets []string, p core.Point) error {
		_, err := (&line{stream: stream, targets: targets}).ask(&wire.Question{About: &wire.Question_Share{Share: &wire.Share{Group: group, Point: pointToWire(p)}}})
		return err
	}
	err = core.SearchRemotes(stream.Context(), s.strategy, targets, share)
	if _, over := errors.AsType[overError](err); over {
		return nil
	}
	if errors.Is(err, core.StopExhausted) {
		return status.Error(codeExhausted, string(core.StopExhausted))
	}
	return errorToWire(err)
}

func (s *strategyServer) space(l *line, id uint64) (*core.Space, error) {
	if known, ok := s.spaces.Load(id); ok {
		return known.(*core.Space), nil
	}
	answer, err := l.ask(&wire.Question{About: &wire.Question_Definition{Definition: &wire.Empty{}}})
	if err != nil {
		return nil, err
	}
	space, err := core.NewSpace(spaceFromWire(answer.GetDefinition()))
	if err != nil {
		return nil, fmt.Errorf("its library cannot read this space, and may be older than attune: %s", err.Error())
	}
	s.spaces.Store(id, space)
	return space, nil
}

// A line leads to the host's run of one target.
type line struct {
	stream    wire.Strategy_SearchServer
	targets   []string
	remaining int
}

func (l *line) ask(q *wire.Question) (*wire.Answer, error) {
	q.Targets = l.targets
	if err := l.stream.Send(q); err != nil {
		return nil, err
	}
	answer, err := l.stream.Recv()
	if err != nil {
		return nil, err
	}
	l.remaining = int(answer.GetRemaining())
	if answer.GetOver() != "" {
		return nil, overError(answer.GetOver())
	}
	return answer, nil
}

func (l *line) evaluate(_ context.Context, points []core.Point) ([]core.Trial, error) {
	answer, err := l.ask(&wire.Question{About: &wire.Question_Evaluate{Evaluate: &wire.Points{Points: each(points, pointToWire)}}})
	var trials []core.Trial
	for i, t := range answer.GetTrials() {
		trials = append(trials, trialFromWire(t, points[i]))
	}
	return trials, err
}

func (l *line) estimate(_ context.Context, nodes []core.Point) ([]float64, error) {
	answer, err := l.ask(&wire.Question{About: &wire.Question_Estimate{Estimate: &wire.Points{Points: each(nodes, pointToWire)}}})
	return answer.GetCosts(), err
}
