// Package cluster spreads trials over machines, on NATS JetStream.
//
// For each trial that waits, the [Coordinator] puts a ticket in a work queue. A worker that
// pulls one reports to the coordinator, which answers with a call to make; each result is the
// next report. The worker holds the ticket until it is told that there is no more to do. If it
// dies or freezes, JetStream delivers the ticket to another, which is given the same call.
//
// A ticket names no trial until it is first pulled, so that its worker can be given the one that
// suits it. Files travel through the object store in pieces, each under its SHA-256.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attune/attune/core"
)

// ackWait is how long JetStream lets a worker be silent before another gets its ticket.
const ackWait = 5 * time.Second

// A name keeps runs on one server apart.
type name string

func (n name) stream() string  { return "attune-" + string(n) }
func (n name) tickets() string { return "attune." + string(n) + ".tickets" }
func (n name) taken() string   { return "attune." + string(n) + ".taken" }
func (n name) over() string    { return "attune." + string(n) + ".over" }

// A ticket is a message of the work queue.
type ticket struct {
	// Problem is the hash of a parcel.
	Problem string
	// ID is never used twice, even by a coordinator that is started again.
	ID string
	// Desk is the subject for reports. Only the coordinator that wrote a ticket may void it.
	Desk string
}

// A report is what a worker asks the coordinator. The answer is an order.
type report struct {
	Ticket string
	// Worker is an ID of its process, Slot one of its evaluators, and Host the name of its machine.
	Worker, Host string
	Slot         int
	// Call is the number of the order that this answers, or 0 for a ticket just pulled.
	Call    int
	Build   *core.Build
	Metrics core.Metrics
	Failure *core.Failure
	// Error is what kept the worker from a call or, without a ticket, from joining.
	Error string
}

// An order is a call to make, if Call is not 0.
type order struct {
	Call    int
	Measure bool
	Request core.Request
	// Drop says that the ticket has gone to another worker, and must not be acknowledged.
	Drop bool
	// Leave, if set, says why the worker is unfit.
	Leave string
}

// A file's name or a program's output can be any bytes, and a point can be long.
var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32}.DecMode()

// A link is a connection, under a run's name.
type link struct {
	name
	conn   *nats.Conn
	js     jetstream.JetStream
	access Access
	// denied ends when the server refuses a subject. It says so apart from any request, which just gets no answer.
	denied context.Context

	vetting sync.Mutex
	// vetted is the number of the connection, from 1, on which the server was last found closed to strangers.
	vetted uint64
}

// consumer returns the one that all workers pull from. It has a new name for each new queue,
// or a late acknowledgement from the last would remove the ticket that now has that number.
func (l *link) consumer(ctx context.Context) (jetstream.Consumer, error) {
	stream, err := l.js.Stream(ctx, l.stream())
	if err != nil {
		return nil, err
	}
	var name string
	names := stream.ConsumerNames(ctx)
	for name = range names.Name() {
	}
	if name == "" {
		return nil, cmp.Or[error](names.Err(), jetstream.ErrConsumerNotFound)
	}
	return stream.Consumer(ctx, name)
}

// An envelope holds a message or, if that is more than the server takes at once, its hash.
type envelope struct {
	Content cbor.RawMessage `cbor:"1,keyasint,omitempty"`
	Object  string          `cbor:"2,keyasint,omitempty"`
}

func (l *link) seal(ctx context.Context, message any) ([]byte, error) {
	content, err := cbor.Marshal(message)
	if err != nil {
		return nil, err
	} else if limit := l.conn.MaxPayload(); int64(len(content)) < limit-headerRoom {
		return cbor.Marshal(envelope{Content: content})
	}
	objects, err := l.objects(ctx)
	if err == nil {
		err = l.put(ctx, objects, hashOf(content), content)
	}
	sealed, failure := cbor.Marshal(envelope{Object: hashOf(content)})
	return sealed, errors.Join(err, failure)
}

func (l *link) unseal(ctx context.Context, data []byte, message any) error {
	var e envelope
	if err := decoder.Unmarshal(data, &e); err != nil {
		return err
	} else if e.Object != "" {
		objects, err := l.objects(ctx)
		if err != nil {
			return err
		} else if e.Content, err = l.get(ctx, objects, e.Object); err != nil {
			return err
		}
		_ = objects.Delete(ctx, e.Object) // At worst it stays until the run ends.
	}
	return decoder.Unmarshal(e.Content, message)
}
