package plugins

import (
	"context"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

// A runClient puts a strategy's questions to the host's run of some targets.
type runClient struct {
	stream  wire.Strategy_SearchServer
	targets []string
	// remaining is the run's budget as of the last answer.
	remaining int
}

func (c *runClient) ask(q *wire.Question) (*wire.Answer, error) {
	q.Targets = c.targets
	if err := c.stream.Send(q); err != nil {
		return nil, err
	}
	answer, err := c.stream.Recv()
	if err != nil {
		return nil, err
	}
	c.remaining = int(answer.GetRemaining())
	if answer.GetOver() != "" {
		return nil, runOverError(answer.GetOver())
	}
	return answer, nil
}

func (c *runClient) definition() (core.SpaceDef, error) {
	answer, err := c.ask(&wire.Question{About: &wire.Question_Definition{Definition: &wire.Empty{}}})
	return protocol.SpaceFromWire(answer.GetDefinition()), err
}

func (c *runClient) evaluate(_ context.Context, points []core.Point) ([]core.Trial, error) {
	answer, err := c.ask(&wire.Question{About: &wire.Question_Evaluate{Evaluate: protocol.PointsToWire(points)}})
	var trials []core.Trial
	for i, t := range answer.GetTrials() {
		trials = append(trials, protocol.TrialFromWire(t, points[i]))
	}
	return trials, err
}

func (c *runClient) estimate(_ context.Context, nodes []core.Point) ([]float64, error) {
	answer, err := c.ask(&wire.Question{About: &wire.Question_Estimate{Estimate: protocol.PointsToWire(nodes)}})
	return answer.GetCosts(), err
}

func (c *runClient) share(group string, p core.Point) error {
	share := &wire.Share{Group: group, Point: protocol.PointToWire(p)}
	_, err := c.ask(&wire.Question{About: &wire.Question_Share{Share: share}})
	return err
}

// A runOverError is what a strategy gets in place of the host's own error, whose text it has.
type runOverError string

func (e runOverError) Error() string { return string(e) }

// Unwrap returns the reason, with which the text ends, if the run came to a regular stop.
func (e runOverError) Unwrap() error {
	reasons := []core.Stop{core.StopBudget, core.StopExhausted, core.StopConverged, core.StopTime, core.StopInterrupted}
	for _, reason := range reasons {
		if strings.HasSuffix(string(e), "the run is over: "+string(reason)) {
			return reason
		}
	}
	return nil
}
