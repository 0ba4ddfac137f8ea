package plugins

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins/internal/wire"
)

// maxRefusals is how often a strategy may ask a run that is over.
const maxRefusals = 1000

// A Strategy is a [core.JointStrategy] in a process of its own. Once that has
// died or frozen, every search fails with the same [*Fault].
type Strategy struct {
	launch
	process *process
	joint   bool

	mu sync.Mutex
	// spaces numbers those that the plugin has met.
	spaces map[*core.Space]uint64
	ended  error
	// repetition warns once.
	repetition sync.Once
}

// StartStrategy runs a program that calls [ServeStrategy], or speaks its protocol.
// The program gets so much patience to start, and to propose each next batch. A
// wrong option is a [*core.SettingError]. The caller must call Close.
func StartStrategy(ctx context.Context, path string, options core.Settings, patience time.Duration, log hclog.Logger) (*Strategy, error) {
	s := &Strategy{launch: launch{title: "the strategy " + path, outside: true, log: log, patience: max(patience, leastPatience)}, spaces: map[*core.Space]uint64{}}
	path, err := findProgram(s.title, "", path)
	if err != nil {
		return nil, err
	}
	values, err := json.Marshal(map[string]json.RawMessage(options))
	if err != nil {
		return nil, err
	} else if options == nil {
		values = []byte("{}")
	}
	s.command = []string{path}
	if s.scratch, err = os.MkdirTemp("", "attune-"); err != nil {
		return nil, err
	}
	s.process, err = s.open(ctx, s.patience, func(ctx context.Context, p *process) error {
		manifest, err := wire.NewStrategyClient(p.conn).Open(ctx, &wire.Options{Values: string(values)})
		if s.joint = manifest.GetJoint(); status.Code(err) == codes.Unimplemented {
			return fmt.Errorf("%w: %s is no strategy; if it is an evaluator, give it as use in a problem file", ErrOtherKind, path)
		}
		return err
	})
	if s.patience = patience; err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.scratch))
	}
	return s, nil
}

// Close ends the process, and all that it started.
func (s *Strategy) Close() error {
	s.process.kill()
	return os.RemoveAll(s.scratch)
}

// Joint implements [core.JointStrategy].
func (s *Strategy) Joint() bool { return s.joint }

// Err returns the fault that ended the process, if one has.
func (s *Strategy) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// end kills the process, and keeps the first reason.
func (s *Strategy) end(cause func() string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == nil {
		s.process.kill()
		s.ended = s.process.fault("%s", cause())
	}
	return s.ended
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	streaming, cancel := withoutDeadline(ctx)
	defer cancel(nil)
	// The clock stops while the evaluator works, and only a proposal resets it.
	clock := time.AfterFunc(s.patience, func() {
		cancel(s.end(func() string {
			return fmt.Sprintf("froze: it proposed no point for %v; if it is only slow, raise --strategy-timeout", s.patience)
		}))
	})
	defer clock.Stop()
	stream, err := wire.NewStrategyClient(s.process.conn).Search(streaming)
	if err == nil {
		err = s.converse(ctx, stream, run, clock)
	}
	_, faulty := errors.AsType[*Fault](err)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return nil
	case faulty || ctx.Err() != nil:
		return cmp.Or(context.Cause(ctx), err)
	case status.Code(err) == codeExhausted:
		return core.StopExhausted
	case s.Err() != nil || status.Code(err) == codes.Unavailable:
		return s.end(func() string { return "died: " + s.process.state().String() })
	}
	return s.process.fault("failed: %s", status.Convert(err).Message())
}

func (s *Strategy) converse(ctx context.Context, stream wire.Strategy_SearchClient, run core.Run, clock *time.Timer) error {
	answer := &wire.Answer{}
	for _, target := range run.Targets() {
		member, err := run.Over(target)
		if err != nil {
			return err
		}
		answer.Runs = append(answer.Runs, s.runToWire(member))
	}
	left, since := s.patience, time.Now()
	for refusals := 0; refusals < maxRefusals; {
		// Only Recv tells why a stream has ended.
		if err := stream.Send(answer); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		question, err := stream.Recv()
		if err != nil {
			return err
		}
		working := question.GetEvaluate() != nil || question.GetEstimate() != nil
		if working {
			clock.Stop()
			if left -= time.Since(since); question.GetEvaluate() != nil {
				left = s.patience
			}
		}
		if answer, err = s.answer(ctx, run, question); err != nil {
			return s.process.fault("%v", err)
		}
		if answer.GetOver() != "" {
			refusals++
		}
		if working {
			since = time.Now()
			clock.Reset(left)
		}
	}
	s.log.Warn(s.process.fault("went on asking after its run was over; it should end at the first error from evaluating").Error())
	return nil
}

func (s *Strategy) runToWire(run core.Run) *wire.Run {
	space := run.Space()
	s.mu.Lock()
	s.spaces[space] = cmp.Or(s.spaces[space], uint64(len(s.spaces)+1))
	out := &wire.Run{SpaceId: s.spaces[space]}
	s.mu.Unlock()
	out.Targets, out.Baseline, out.Remaining = run.Targets(), run.Baseline(), int64(run.Remaining())
	out.Group = run.Group()
	out.Seed, out.TargetsSeed = run.Seed()
	out.Size, _ = space.Size()
	out.Space, out.Start = spaceToWire(space.SpaceDef), pointToWire(space.Start)
	out.Levels = each(space.Levels, func(l core.Level) *wire.Level {
		return &wire.Level{Name: l.Name, First: int32(l.First), End: int32(l.End)}
	})
	return out
}
