package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/trace"
	"github.com/attune/attune/plugins/internal/wire"
)

// setUpTimeouts is the time that an outside evaluator gets to open, and again to
// describe its problem, in timeouts.
const setUpTimeouts = 10

// A Host supervises the workers of one run.
type Host struct {
	launch
	setup   core.Setup
	workers []*Worker
	// An outside evaluator has a setUpLimit, and its identity is a part of every
	// fingerprint.
	setUpLimit time.Duration
	identity   string
	// files are those that a worker on another machine needs, beside what the evaluator names.
	files []string
	// withheld is set on such a worker. It is that of the problem's outline.
	withheld map[string]bool

	// inputs is told by tracer what the evaluators' programs use.
	inputs *inputs.Log
	tracer *trace.Tracer
	// slowed says that a plugin's measurements make calls that tracing delays. The other two are
	// what the evaluator has said of itself.
	slowed, serial, builds atomic.Bool
}

// NewHost prepares to run command, a program that calls [ServeEvaluator], for a
// problem. The host makes the setup's scratch folder, unless it names one, and removes it.
// Setting up has no time limit, because its work grows with the problem.
func NewHost(command []string, setup core.Setup, log hclog.Logger) (h *Host, err error) {
	if setup.Scratch == "" {
		if setup.Scratch, err = os.MkdirTemp("", "attune-"); err != nil {
			return nil, err
		}
	}
	h = &Host{
		launch: launch{command: command, title: "the evaluator", scratch: setup.Scratch, log: log, patience: time.Minute},
		setup:  setup,
		inputs: inputs.NewLog(setup.Dir, setup.Scratch),
	}
	if err := h.adoptOutline(); err != nil {
		return nil, err
	}
	h.tracer = trace.New(h.inputs)
	return h, nil
}

// NewPluginHost is [NewHost] for a user's program. It runs in the problem's
// folder, and a change to it, its settings, its environment or a file that it reads drops its
// stored trials.
func NewPluginHost(path string, setup core.Setup, log hclog.Logger) (*Host, error) {
	title, files := "the evaluator "+path, []string{path}
	path, err := findProgram(title, setup.Dir, path)
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal([]any{setup.Settings, setup.Space.Constants, setup.Targets})
	if err != nil {
		return nil, err
	}
	var listed []string
	for _, t := range append([]core.TargetSetup{{Settings: setup.Settings}}, setup.Targets...) {
		more, err := inputsOf(setup.For(t))
		if err != nil {
			return nil, t.Blame(err)
		}
		listed = append(listed, more...)
	}
	hash, err := paths.Hash(append(listed, path))
	if err != nil {
		return nil, err
	}
	h, err := NewHost([]string{path}, setup, log)
	if err == nil {
		h.title, h.dir, h.patience = title, setup.Dir, min(max(setup.Timeout, leastPatience), Patience)
		h.outside = true
		h.setUpLimit = setUpTimeouts * setup.Timeout
		h.identity = core.HashOf(hash, settings).String()
		h.files = append(files, listed...)
	}
	return h, err
}

func inputsOf(setup core.Setup) (files []string, err error) {
	var patterns []string
	if listed, ok := setup.Settings["inputs"]; ok && json.Unmarshal(listed, &patterns) != nil {
		return nil, &core.SettingError{Key: "evaluator.inputs", Message: `must be a list of files, such as ["helper.py"]`}
	}
	if files, err = paths.Expand(setup.Dir, patterns); err != nil {
		return nil, &core.SettingError{Key: "evaluator.inputs", Message: err.Error()}
	}
	return files, nil
}

// Setup returns the one that its evaluators get.
func (h *Host) Setup() core.Setup { return h.setup }

// NewWorker adds a worker. Its process starts with its first call.
func (h *Host) NewWorker() *Worker {
	w := &Worker{host: h, twin: &Worker{host: h}}
	h.workers = append(h.workers, w)
	return w
}

// Close ends every process that the workers started, and removes their files.
// No call may be under way.
func (h *Host) Close() error {
	for _, w := range h.workers {
		w.stop()
		w.twin.stop()
	}
	h.tracer.Close()
	return os.RemoveAll(h.setup.Scratch)
}

func (h *Host) start(ctx context.Context, traced bool) (*process, error) {
	settings, err := json.Marshal(h.setup.Settings)
	if err != nil {
		return nil, err
	}
	var targets []*wire.TargetSetup
	for _, t := range h.setup.Targets {
		settings, err := json.Marshal(t.Settings)
		if err != nil {
			return nil, err
		}
		targets = append(targets, &wire.TargetSetup{Name: t.Name, Settings: string(settings)})
	}
	how := h.launch
	if traced {
		how.trace = h.traceCommand
	}
	return how.open(ctx, h.setUpLimit, func(ctx context.Context, p *process) error {
		_, err := wire.NewEvaluatorClient(p.conn).Open(ctx, &wire.Setup{
			Dir: h.setup.Dir, Settings: string(settings), Scratch: h.setup.Scratch, Space: spaceToWire(h.setup.Space), Needs: h.setup.Needs, Targets: targets,
			TimeoutNanoseconds: int64(h.setup.Timeout), MemoryBytes: h.setup.Memory,
		})
		if errors.Is(errorFromWire(err), errors.ErrUnsupported) {
			return fmt.Errorf("%w: %s is no evaluator; if it is a strategy, give it to --strategy", ErrOtherKind, h.command[0])
		}
		return err
	})
}

// traceCommand has all of a plugin traced, and leaves it to a built-in evaluator what it traces.
func (h *Host) traceCommand(cmd *exec.Cmd) bool {
	if h.outside {
		return h.tracer.Wrap(cmd)
	}
	return h.tracer.Offer(cmd)
}
