package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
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

func (s *strategyServer) Open(_ context.Context, in *wire.Options) (*wire.Manifest, error) {
	var options core.Settings
	if err := json.Unmarshal([]byte(in.GetValues()), &options); err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	if err := settings.Configure(s.strategy, options); err != nil {
		return nil, protocol.ErrorToWire(err)
	}
	manifest := &wire.Manifest{Knows: &wire.Knowledge{AllKinds: true}}
	if joint, ok := s.strategy.(core.JointStrategy); ok {
		manifest.Joint = joint.Joint()
	}
	if fronts, ok := s.strategy.(core.FrontStrategy); ok {
		manifest.Fronts = fronts.SearchesFronts()
	}
	return manifest, nil
}

func (s *strategyServer) Search(stream wire.Strategy_SearchServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	var targets []search.Remote
	for _, run := range first.GetRuns() {
		client := &runClient{stream: stream, targets: run.GetTargets(), remaining: int(run.GetRemaining())}
		space, err := s.space(client, run.GetSpaceId())
		if err != nil {
			return protocol.ErrorToWire(err)
		}
		targets = append(targets, search.Remote{
			Target:     client.targets[0],
			Group:      run.GetGroup(),
			Space:      space,
			Seed:       run.GetSeed(),
			Baseline:   run.GetBaseline(),
			Objectives: int(run.GetObjectives()),
			Remaining:  func() int { return client.remaining },
			Evaluate:   client.evaluate,
			Estimate:   client.estimate,
		})
	}
	share := func(group string, targets []string, p core.Point) error {
		client := &runClient{stream: stream, targets: targets}
		return client.share(group, p)
	}
	err = search.SearchRemotes(stream.Context(), s.strategy, targets, share)
	if _, over := errors.AsType[runOverError](err); over {
		return nil
	}
	if errors.Is(err, core.StopExhausted) {
		return status.Error(protocol.CodeExhausted, string(core.StopExhausted))
	}
	return protocol.ErrorToWire(err)
}

// space asks the host for a space's definition the first time that its ID is met.
func (s *strategyServer) space(client *runClient, id uint64) (*core.Space, error) {
	if known, ok := s.spaces.Load(id); ok {
		return known.(*core.Space), nil
	}
	definition, err := client.definition()
	if err != nil {
		return nil, err
	}
	space, err := core.NewSpace(definition)
	if err != nil {
		return nil, fmt.Errorf("its library cannot read this space, and may be older than attune: %s", err.Error())
	}
	s.spaces.Store(id, space)
	return space, nil
}
