package cluster

import (
	"context"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// A worker of another version of attune must get far enough to say that it is one. So a ticket, a
// bundle's versions, and a report's Host and Error keep their names in CBOR.

// A ticket is a message of the work queue.
type ticket struct {
	// Problem is the hash of a bundle.
	Problem string
	// ID is never used twice, even by a coordinator that is started again.
	ID string
	// ReportTo is the subject for reports. Only the coordinator that wrote a ticket may void it.
	ReportTo string `cbor:"Desk"`
}

// A report is what a worker sends the coordinator. The answer is an order.
type report struct {
	Ticket string
	// Worker is an ID of its process, Slot one of its evaluators, and Host the name of its machine.
	Worker, Host string
	Slot         int
	// Call is the number of the order that this answers, or 0 for a ticket just pulled.
	Call int
	// Result is a message of the plugins' protocol: a Failure if Failed is set, or else what the call returns.
	Result []byte
	Failed bool
	// Error is what kept the worker from a call or, without a ticket, from joining.
	Error string
}

// An order is a call to make, if Call is not 0. The zero order says that the ticket is done.
type order struct {
	Call int
	Kind callKind
	// Request is the message of that name in the plugins' protocol.
	Request []byte
	// Drop says that the ticket has gone to another worker, and must not be acknowledged.
	Drop bool
	// Leave, if set, says why the worker is unfit.
	Leave string
}

// A file's name or an error's text can be any bytes, and a list of files can be long.
var decoder, _ = cbor.DecOptions{
	UTF8:             cbor.UTF8DecodeInvalid,
	MaxArrayElements: math.MaxInt32,
	MaxMapPairs:      math.MaxInt32,
}.DecMode()

// An envelope holds a report or an order or, if that is more than the server takes at once, its hash.
type envelope struct {
	Content cbor.RawMessage `cbor:"1,keyasint,omitempty"`
	Object  string          `cbor:"2,keyasint,omitempty"`
}

// encode returns a message in its envelope.
func (c *connection) encode(ctx context.Context, message any) ([]byte, error) {
	content, err := cbor.Marshal(message)
	if err != nil {
		return nil, err
	}
	if int64(len(content)) < c.nats.MaxPayload()-headerRoom {
		return cbor.Marshal(envelope{Content: content})
	}
	objects, err := c.objects(ctx)
	if err != nil {
		return nil, err
	}
	hash := hashOf(content)
	if err := c.put(ctx, objects, hash, content); err != nil {
		return nil, err
	}
	return cbor.Marshal(envelope{Object: hash})
}

// decode reads a message out of its envelope.
func (c *connection) decode(ctx context.Context, data []byte, message any) error {
	var e envelope
	if err := decoder.Unmarshal(data, &e); err != nil {
		return err
	}
	if e.Object == "" {
		return decoder.Unmarshal(e.Content, message)
	}
	objects, err := c.objects(ctx)
	if err != nil {
		return err
	}
	content, err := c.get(ctx, objects, e.Object)
	if err != nil {
		return err
	}
	_ = objects.Delete(ctx, e.Object) // At worst it stays until the run ends.
	return decoder.Unmarshal(content, message)
}
