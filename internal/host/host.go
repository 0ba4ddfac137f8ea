package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
	"github.com/attune/attune/internal/trace"
)

// setupTimeouts is the time that an external evaluator gets to open, and again to
// describe its problem, in timeouts.
const setupTimeouts = 10

// A Host has what the evaluators of one problem share.
type Host struct {
	launcher
	setup      core.Setup
	evaluators []*Evaluator

	// These are set for an external evaluator. Its identity is a part of every fingerprint, and a
	// worker on another machine needs its files, beside those that it names itself.
	setupTimeout time.Duration
	// neededMemory is the description's.
	neededMemory atomic.Int64
	identity     string
	files        []string

	// withheld is set on a worker. It is that of the problem's folderListing.
	withheld map[string]bool

	// inputs is told by tracer what the evaluators' programs use.
	inputs *inputs.Log
	tracer *trace.Tracer
	// tracingSlows says that an external evaluator's measurements make calls that tracing delays.
	tracingSlows atomic.Bool
	// serial and builds are what the evaluator has said of itself.
	serial, builds atomic.Bool
}

// New prepares to run a built-in evaluator for a problem. The command must call plugins.ServeEvaluator.
// The host makes the setup's scratch folder, unless it names one, and removes it.
// Setting up has no time limit, because its work grows with the problem.
func New(command []string, setup core.Setup, log hclog.Logger) (*Host, error) {
	if setup.Scratch == "" {
		scratch, err := os.MkdirTemp("", "attune-")
		if err != nil {
			return nil, err
		}
		setup.Scratch = scratch
	}
	h := &Host{
		launcher: launcher{
			command:          command,
			title:            "the evaluator",
			scratch:          setup.Scratch,
			log:              log,
			handshakeTimeout: time.Minute,
		},
		setup:  setup,
		inputs: inputs.NewLog(setup.Dir, setup.Scratch),
	}
	if err := h.adoptListing(); err != nil {
		return nil, err
	}
	h.tracer = trace.New(h.inputs)
	return h, nil
}

// NewExternal is [New] for a user's program. It runs in the problem's folder, and a change
// to it, its settings, its environment or a file that it reads drops its stored trials.
func NewExternal(path string, setup core.Setup, log hclog.Logger) (*Host, error) {
	title := "the evaluator " + path
	program, err := findProgram(title, setup.Dir, path)
	if err != nil {
		return nil, err
	}
	listed, err := listedInputs(setup)
	if err != nil {
		return nil, err
	}
	identity, err := identityOf(program, listed, setup)
	if err != nil {
		return nil, err
	}
	h, err := New([]string{program}, setup, log)
	if err != nil {
		return nil, err
	}
	h.title = title
	h.dir = setup.Dir
	h.external = true
	h.handshakeTimeout = min(max(setup.Timeout, minHandshakeTimeout), maxHandshakeTimeout)
	h.setupTimeout = setupTimeouts * setup.Timeout
	h.identity = identity
	h.files = append([]string{path}, listed...)
	return h, nil
}

// Setup returns the one that its evaluators get.
func (h *Host) Setup() core.Setup { return h.setup }

// NewEvaluator adds an evaluator. Its process starts with its first call.
func (h *Host) NewEvaluator() *Evaluator {
	e := &Evaluator{host: h, untraced: &supervisor{host: h}}
	e.main = &supervisor{host: h, traceable: true, excludes: e.untraced}
	h.evaluators = append(h.evaluators, e)
	return e
}

// Close ends every process that the evaluators started, and removes their files.
// No call may be under way.
func (h *Host) Close() error {
	for _, e := range h.evaluators {
		e.main.stop()
		e.untraced.stop()
	}
	h.tracer.Close()
	return os.RemoveAll(h.setup.Scratch)
}

// startProcess starts an evaluator's process, and opens the problem in it.
func (h *Host) startProcess(ctx context.Context, traced bool) (*process, error) {
	setup, err := protocol.SetupToWire(h.setup)
	if err != nil {
		return nil, err
	}
	l := h.launcher
	if traced && h.external {
		l.trace = h.tracer.Wrap
	} else if traced {
		l.trace = h.tracer.Offer // A built-in evaluator chooses which of its programs are traced.
	}
	return l.open(ctx, h.setupTimeout, func(ctx context.Context, p *process) error {
		client := wire.NewEvaluatorClient(p.conn)
		if !h.setup.Space.IsPlain() {
			knows, _ := client.Knows(ctx, &wire.Empty{}) // One that cannot say knows only the plain kinds.
			if err := checkKinds(l.title, knows, h.setup.Space); err != nil {
				return protocol.ErrorToWire(err) // It stands for the answer that the plugin cannot give.
			}
		}
		_, err := client.Open(ctx, setup)
		if errors.Is(protocol.ErrorFromWire(err), errors.ErrUnsupported) {
			const format = "%w: %s is no evaluator; if it is a strategy, give it to --strategy"
			return fmt.Errorf(format, ErrOtherKind, h.command[0])
		}
		return err
	})
}

func (h *Host) memoryCap() int64 { return max(h.setup.Memory, h.neededMemory.Load()) }
