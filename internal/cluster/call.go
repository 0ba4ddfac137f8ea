package cluster

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/timing"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

type callKind int

const (
	buildCall callKind = iota
	measureCall
)

// A call is a build or a measurement, on whichever machine.
type call struct {
	kind    callKind
	request core.Request
}

// A result has a call's failure, or else its build or its metrics.
type result struct {
	build   *core.Build
	metrics core.Metrics
	failure *core.Failure
}

// perform makes the call on this machine. It returns an error only if the point is not at fault.
func (c call) perform(ctx context.Context, evaluator core.Evaluator, timed bool) (result, error) {
	unlock, err := lockIfTimed(ctx, timed, c.kind == measureCall)
	if err != nil {
		return result{}, err
	}
	defer unlock()
	var r result
	if c.kind == measureCall {
		r.metrics, err = evaluator.Measure(ctx, c.request)
	} else {
		r.build, err = evaluator.Build(ctx, c.request)
	}
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return result{failure: failure}, nil
	}
	return r, err
}

func lockIfTimed(ctx context.Context, timed, alone bool) (unlock func(), err error) {
	if !timed {
		return func() {}, nil
	}
	return timing.LockMachine(ctx, alone)
}

// toOrder leaves the order's number to the dispatcher.
func (c call) toOrder() (order, error) {
	request, err := proto.Marshal(protocol.RequestToWire(c.request))
	return order{Kind: c.kind, Request: request}, err
}

func callFromOrder(o order) (call, error) {
	var request wire.Request
	err := proto.Unmarshal(o.Request, &request)
	return call{kind: o.Kind, request: protocol.RequestFromWire(&request)}, err
}

// toReport leaves it to the session to say whose report it is.
func (r result) toReport() (report, error) {
	var message proto.Message
	switch {
	case r.failure != nil:
		message = protocol.FailureToWire(r.failure)
	case r.build != nil:
		message = protocol.BuildToWire(r.build)
	default:
		message = protocol.MetricsToWire(r.metrics)
	}
	data, err := proto.Marshal(message)
	return report{Result: data, Failed: r.failure != nil}, err
}

func resultFromReport(r report, kind callKind) (result, error) {
	switch {
	case r.Error != "":
		return result{}, errors.New(r.Error)
	case r.Failed:
		var failure wire.Failure
		err := proto.Unmarshal(r.Result, &failure)
		return result{failure: protocol.FailureFromWire(&failure)}, err
	case kind == buildCall:
		var built wire.Built
		err := proto.Unmarshal(r.Result, &built)
		return result{build: protocol.BuildFromWire(&built)}, err
	default:
		var metrics wire.Metrics
		err := proto.Unmarshal(r.Result, &metrics)
		return result{metrics: protocol.MetricsFromWire(&metrics)}, err
	}
}
