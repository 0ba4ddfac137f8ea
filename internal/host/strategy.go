package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
	"github.com/attune/attune/internal/trace"
)

// DefaultStrategyTimeout is the usual time that a strategy gets to start, and to propose its next points.
const DefaultStrategyTimeout = 30 * time.Second

// A Strategy is a [core.JointStrategy] in a process of its own. Once that has
// died or frozen, every search fails with the same [*Fault].
type Strategy struct {
	process *process
	scratch string
	// inputs is told by tracer what the program uses. Both are nil unless it is watched.
	inputs   *inputs.Log
	tracer   *trace.Tracer
	timeout  time.Duration
	manifest *wire.Manifest
	log      hclog.Logger
	// warnOfRepeats has all searches give that warning once.
	warnOfRepeats sync.Once

	mu sync.Mutex
	// spaceIDs numbers the spaces that the plugin has met, from 1.
	spaceIDs map[*core.Space]uint64
	// fault is why the process was ended.
	fault error
}

// StartStrategy runs a program that calls plugins.ServeStrategy, or speaks its protocol.
// The timeout applies to its start, and to each proposal of a batch. A
// wrong option is a [*usage.Error]. The caller must call Close.
func StartStrategy(
	ctx context.Context, path string, options core.Settings, timeout time.Duration, log hclog.Logger,
) (*Strategy, error) {
	return startStrategy(ctx, path, options, timeout, log, "")
}

// StartWatchedStrategy also notes the files that the program uses, other than the store at a path.
func StartWatchedStrategy(
	ctx context.Context, path string, options core.Settings, timeout time.Duration, log hclog.Logger, store string,
) (*Strategy, error) {
	return startStrategy(ctx, path, options, timeout, log, store)
}

func startStrategy(
	ctx context.Context, path string, options core.Settings, timeout time.Duration, log hclog.Logger, store string,
) (*Strategy, error) {
	title := "the strategy " + path
	program, err := findProgram(title, "", path)
	if err != nil {
		return nil, err
	}
	if options == nil {
		options = core.Settings{} // The protocol has no null.
	}
	values, err := json.Marshal(map[string]json.RawMessage(options))
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return nil, err
	}
	l := launcher{
		command:          []string{program},
		title:            title,
		scratch:          scratch,
		log:              log,
		external:         true,
		handshakeTimeout: max(timeout, minHandshakeTimeout),
	}
	s := &Strategy{scratch: scratch, timeout: timeout, log: log, spaceIDs: map[*core.Space]uint64{}}
	if store != "" {
		s.inputs = inputs.NewLog(filepath.Dir(program), scratch)
		s.inputs.Begin(inputs.Record{}, store)
		s.inputs.Note(inputs.Read, program)
		s.tracer = trace.New(s.inputs)
		l.trace = s.tracer.Wrap
	}
	s.process, err = l.open(ctx, l.handshakeTimeout, func(ctx context.Context, p *process) error {
		manifest, err := wire.NewStrategyClient(p.conn).Open(ctx, &wire.Options{Values: string(values)})
		if status.Code(err) == codes.Unimplemented {
			const format = "%w: %s is no strategy; if it is an evaluator, give it as use in a problem file"
			return fmt.Errorf(format, ErrOtherKind, program)
		}
		s.manifest = manifest
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.cleanUp())
	}
	return s, nil
}

// Close ends the process, and all that it started.
func (s *Strategy) Close() error {
	s.process.kill()
	return s.cleanUp()
}

func (s *Strategy) cleanUp() error {
	if s.tracer != nil {
		s.tracer.Close()
	}
	return os.RemoveAll(s.scratch)
}

// Inputs returns the log of the files that it has used, or nil if it is not watched.
func (s *Strategy) Inputs() *inputs.Log { return s.inputs }

// Joint implements [core.JointStrategy].
func (s *Strategy) Joint() bool { return s.manifest.GetJoint() }

// SearchesFronts implements [core.FrontStrategy].
func (s *Strategy) SearchesFronts() bool { return s.manifest.GetFronts() }

// Err returns the fault that ended the process, if one has.
func (s *Strategy) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fault
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	if err := checkKinds(s.process.title, s.manifest.GetKnows(), run.Space().SpaceDef); err != nil {
		return err
	}
	streaming, cancel := withoutDeadline(ctx)
	defer cancel(nil)
	clock := startProposalClock(s.timeout, func() { cancel(s.giveUp(s.whyFrozen)) })
	defer clock.stop()
	stream, err := wire.NewStrategyClient(s.process.conn).Search(streaming)
	if err == nil {
		c := strategySession{strategy: s, stream: stream, run: run, clock: clock}
		err = c.serve(ctx)
	}
	_, faulty := errors.AsType[*Fault](err)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return nil
	case faulty || ctx.Err() != nil:
		return cmp.Or(context.Cause(ctx), err)
	case status.Code(err) == protocol.CodeExhausted:
		return core.StopExhausted
	case s.Err() != nil || status.Code(err) == codes.Unavailable:
		return s.giveUp(s.whyDead)
	}
	return s.process.fault("failed: %s", status.Convert(err).Message())
}

// giveUp kills the process, and returns the first fault. It asks for the cause once the process has been reaped.
func (s *Strategy) giveUp(cause func() string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault == nil {
		s.process.kill()
		s.fault = s.process.fault("%s", cause())
	}
	return s.fault
}

func (s *Strategy) whyFrozen() string {
	return fmt.Sprintf("froze: it proposed no point for %v; if it is only slow, raise --strategy-timeout", s.timeout)
}

func (s *Strategy) whyDead() string { return "died: " + s.process.state().String() }

// warn logs a fault that does not end the run.
func (s *Strategy) warn(cause string) { s.log.Warn(s.process.fault("%s", cause).Error()) }

func (s *Strategy) spaceID(space *core.Space) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spaceIDs[space] == 0 {
		s.spaceIDs[space] = uint64(len(s.spaceIDs) + 1)
	}
	return s.spaceIDs[space]
}
