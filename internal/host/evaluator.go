package host

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

// rebuildTimeouts is the time that a rebuild gets for each target, in timeouts:
// stock tools start a process for every step.
const rebuildTimeouts = 20

// An Evaluator is a [core.Evaluator], with all its optional methods, in a process of its own.
// If the process dies, passes the timeout or passes the memory cap, the call
// returns a [*core.Failure] and the next call starts another.
type Evaluator struct {
	host *Host
	// main makes every call but the timings that tracing would slow down, which untraced makes.
	main, untraced *supervisor

	// measuring makes measurements take turns, and guards untracedIsCold.
	measuring sync.Mutex
	// untracedIsCold says that the last point was built and warmed up in the main process only.
	untracedIsCold bool
}

// Start starts the process now, unless it runs. Any call would do so too.
func (e *Evaluator) Start(ctx context.Context) error { return e.main.startWhenIdle(ctx) }

// Describe implements [core.Evaluator].
func (e *Evaluator) Describe(ctx context.Context) (*core.Description, error) {
	h := e.host
	out, err := call(ctx, e.main, h.setupTimeout, wire.EvaluatorClient.Describe, &wire.Empty{})
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return nil, fmt.Errorf("%s could not describe the problem: %s", h.title, failure.Error())
	}
	if err != nil {
		return nil, err
	}
	description := protocol.DescriptionFromWire(out)
	description.Files = append(description.Files, h.files...)
	if description.Versions == nil {
		description.Versions = defaultVersions(description)
	}
	h.identify(description)
	h.neededMemory.Store(description.Memory)
	h.serial.Store(description.Serial)
	h.builds.Store(!description.OnlyRuns)
	for i, t := range h.setup.Targets {
		if len(description.Targets) != len(h.setup.Targets) || description.Targets[i].Name != t.Name {
			const format = "%s does not describe these targets in their order; it must read them from its setup"
			return nil, usage.KeyErrorf("target", format, h.title)
		}
		description.Targets[i].Group = t.Group
		description.Targets[i].HeldOut = t.HeldOut
	}
	return description, nil
}

// Build implements [core.Evaluator].
func (e *Evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	return e.buildIn(ctx, e.main, request)
}

func (e *Evaluator) buildIn(ctx context.Context, s *supervisor, request core.Request) (*core.Build, error) {
	out, err := call(ctx, s, e.host.setup.Timeout, wire.EvaluatorClient.Build, protocol.RequestToWire(request))
	if err != nil {
		return nil, err
	}
	return protocol.BuildFromWire(out), nil
}

// Estimate implements [core.Estimator], or returns [errors.ErrUnsupported].
func (e *Evaluator) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	out, err := call(ctx, e.main, e.host.setup.Timeout, wire.EvaluatorClient.Estimate, protocol.RequestToWire(node))
	return protocol.MetricsFromWire(out), err
}

// Export implements [core.Exporter], or returns [errors.ErrUnsupported].
func (e *Evaluator) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	out, err := call(ctx, e.main, noTimeout, wire.EvaluatorClient.Export, protocol.ChoicesToWire(choices))
	if err != nil {
		return nil, err
	}
	return protocol.ExportFromWire(out), nil
}

// Rebuild implements [core.Exporter], or returns [errors.ErrUnsupported].
func (e *Evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	timeout := rebuildTimeouts * e.host.setup.Timeout * time.Duration(len(choices))
	out, err := call(ctx, e.main, timeout, wire.EvaluatorClient.Rebuild, protocol.ChoicesToWire(choices))
	return protocol.RebuiltFromWire(out), err
}

// Check implements [core.Checker], or returns [errors.ErrUnsupported]. The evaluator limits the time.
func (e *Evaluator) Check(ctx context.Context, choices []core.Choice) error {
	_, err := call(ctx, e.main, noTimeout, wire.EvaluatorClient.Check, protocol.ChoicesToWire(choices))
	return err
}

// Image implements [core.Imager], or returns [errors.ErrUnsupported]. The evaluator limits the time.
func (e *Evaluator) Image(ctx context.Context, choices []core.Choice) (*core.Image, error) {
	out, err := call(ctx, e.main, noTimeout, wire.EvaluatorClient.Image, protocol.ChoicesToWire(choices))
	return protocol.ImageFromWire(out), err
}

// FunctionSizes implements [core.Sizer], or returns [errors.ErrUnsupported].
func (e *Evaluator) FunctionSizes(ctx context.Context, choice core.Choice) (map[string]float64, error) {
	timeout := rebuildTimeouts * e.host.setup.Timeout
	out, err := call(ctx, e.main, timeout, wire.EvaluatorClient.FunctionSizes, protocol.ChoiceToWire(choice))
	return protocol.MetricsFromWire(out), err
}

// Examine implements [core.Examiner], or returns [errors.ErrUnsupported].
func (e *Evaluator) Examine(ctx context.Context, choice core.Choice) (*core.Examination, error) {
	timeout := rebuildTimeouts * e.host.setup.Timeout
	out, err := call(ctx, e.main, timeout, wire.EvaluatorClient.Examine, protocol.ChoiceToWire(choice))
	return protocol.ExaminationFromWire(out), err
}

// Show implements [core.Shower], or returns [errors.ErrUnsupported].
func (e *Evaluator) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	timeout := rebuildTimeouts * e.host.setup.Timeout
	out, err := call(ctx, e.main, timeout, wire.EvaluatorClient.Show, protocol.RequestToWire(request))
	return protocol.ViewsFromWire(out), err
}

// Usage is what an evaluator has taken so far.
type Usage struct {
	// Processes is how many it has started.
	Processes int
	// PeakMemory is the most bytes that one of them held at the end of a call.
	PeakMemory int64
}

// Usage must not be called while another call is under way.
func (e *Evaluator) Usage() Usage { return e.main.usage }
