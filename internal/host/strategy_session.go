package host

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

// maxRefusals is how often a strategy may ask a run that is over.
const maxRefusals = 1000

// A strategySession is one search of a strategy plugin: the plugin asks, and the run answers.
type strategySession struct {
	strategy *Strategy
	stream   wire.Strategy_SearchClient
	run      core.Run
	clock    *proposalClock
}

// serve answers until the plugin ends the stream.
func (s *strategySession) serve(ctx context.Context) error {
	answer, err := s.opening()
	if err != nil {
		return err
	}
	for refusals := 0; refusals < maxRefusals; {
		// Only Recv tells why a stream has ended.
		if err := s.stream.Send(answer); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		question, err := s.stream.Recv()
		if err != nil {
			return err
		}
		proposes := question.GetEvaluate() != nil
		estimates := question.GetEstimate() != nil
		if proposes || estimates {
			s.clock.pause()
		}
		answer, err = s.answer(ctx, question)
		if err != nil {
			return s.strategy.process.fault("%v", err)
		}
		if answer.GetOver() != "" {
			refusals++
		}
		if proposes {
			s.clock.restart()
		} else if estimates {
			s.clock.resume()
		}
	}
	s.strategy.warn("went on asking after its run was over; it should end at the first error from evaluating")
	return nil
}

// opening is the first message, which has the run of each target.
func (s *strategySession) opening() (*wire.Answer, error) {
	answer := &wire.Answer{}
	for _, target := range s.run.Targets() {
		run, err := s.run.Over(target)
		if err != nil {
			return nil, err
		}
		answer.Runs = append(answer.Runs, s.describe(run))
	}
	return answer, nil
}

func (s *strategySession) describe(run core.Run) *wire.Run {
	space := run.Space()
	out := &wire.Run{
		SpaceId:    s.strategy.spaceID(space),
		Targets:    run.Targets(),
		Baseline:   run.Baseline(),
		Remaining:  int64(run.Remaining()),
		Group:      run.Group(),
		Objectives: int32(run.Objectives()),
		Space:      protocol.SpaceToWire(space.SpaceDef),
		Start:      protocol.PointToWire(space.Start),
	}
	out.Seed, out.TargetsSeed = run.Seed()
	out.Size, _ = space.Size()
	for _, l := range space.Levels {
		out.Levels = append(out.Levels, &wire.Level{Name: l.Name, First: int32(l.First), End: int32(l.End)})
	}
	return out
}

// answer returns an error only for a question that is at fault. The error reads on from the plugin's name.
func (s *strategySession) answer(ctx context.Context, q *wire.Question) (*wire.Answer, error) {
	run, err := s.runFor(q)
	if err != nil {
		return nil, err
	}
	space := run.Space()
	a := &wire.Answer{}
	var over error
	switch about := q.GetAbout().(type) {
	case *wire.Question_Evaluate:
		points := protocol.PointsFromWire(about.Evaluate)
		if err := checkAll(space.Check, points...); err != nil {
			return nil, err
		}
		var trials []core.Trial
		trials, over = run.Evaluate(ctx, points...)
		for i, t := range trials {
			a.Trials = append(a.Trials, protocol.TrialToWire(t, points[i]))
		}
	case *wire.Question_Estimate:
		nodes := protocol.PointsFromWire(about.Estimate)
		if err := checkAll(space.CheckNode, nodes...); err != nil {
			return nil, err
		}
		a.Costs, over = run.Estimate(ctx, nodes...)
	case *wire.Question_Share:
		if err := run.Share(about.Share.GetGroup(), protocol.PointFromWire(about.Share.GetPoint())); err != nil {
			return nil, fmt.Errorf("could not share a point: %w", err)
		}
	case *wire.Question_Run:
		a.Runs = []*wire.Run{s.describe(run)}
	case *wire.Question_Definition:
		a.Definition = protocol.SpaceToWire(space.Def())
	case *wire.Question_Status:
		for _, p := range protocol.PointsFromWire(about.Status) {
			a.Statuses = append(a.Statuses, statusOf(run, p))
		}
	default:
		points, err := answerWithPoints(run, q)
		if err != nil {
			return nil, err
		}
		a.Points = protocol.PointsToWire(points).GetPoints()
	}
	a.Remaining = int64(run.Remaining())
	if over != nil {
		a.Over = protocol.Text(over.Error())
	}
	if errors.Is(over, search.ErrRepeats) {
		const cause = "asks for the same points again and again, so its search was stopped; draw gives a new point"
		s.strategy.warnOfRepeats.Do(func() { s.strategy.warn(cause) })
	}
	return a, nil
}

// runFor returns the run over the targets that a question names, or else the search's own.
func (s *strategySession) runFor(q *wire.Question) (core.Run, error) {
	if len(q.GetTargets()) == 0 {
		return s.run, nil
	}
	run, err := s.run.Over(q.GetTargets()...)
	if err != nil {
		return nil, fmt.Errorf("asked for a run that cannot be made: %w", err)
	}
	return run, nil
}

func checkAll(check func(core.Point) error, points ...core.Point) error {
	for _, p := range points {
		if err := check(p); err != nil {
			return fmt.Errorf("sent a point outside the space: %w", err)
		}
	}
	return nil
}

func statusOf(run core.Run, p core.Point) *wire.Status {
	space := run.Space()
	out := &wire.Status{Tried: run.Tried(p), Pruned: space.CheckNode(p) == nil && run.Pruned(p)}
	if err := space.Check(p); err != nil {
		out.Invalid = protocol.Text(err.Error())
	}
	return out
}
