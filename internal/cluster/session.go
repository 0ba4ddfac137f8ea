package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

const (
	// ackWait is how long JetStream lets a worker be silent before another gets its ticket.
	ackWait = 5 * time.Second
	// pullTimeout ends a pull that a restart of the server has lost.
	pullTimeout = 2 * time.Second
)

// An unfitError ends a worker.
type unfitError struct{ error }

// A workerSession is a worker on one connection.
type workerSession struct {
	worker       Worker
	conn         *connection
	id, hostname string

	calls atomic.Int64
	// saidWaiting is set once the user has been told that there is no run.
	saidWaiting atomic.Bool
	warnOfLimit sync.Once

	workspace atomic.Pointer[workspace]
	// opening is held while the workspace is replaced, and guards refusal.
	opening sync.Mutex
	// refusal is why the worker was turned away.
	refusal error
}

// serve runs a session. It returns nil if ctx ends.
func (w Worker) serve(ctx context.Context, conn *connection) error {
	s := &workerSession{worker: w, conn: conn, id: rand.Text()}
	s.hostname, _ = os.Hostname() // It is only for messages.
	group, working := errgroup.WithContext(ctx)
	for slot := range w.Slots {
		group.Go(func() error { return s.runSlot(working, slot) })
	}
	err := group.Wait()
	err = errors.Join(err, s.closeWorkspace())
	if conn.nats.IsConnected() {
		_ = conn.nats.FlushTimeout(time.Second) // It hands back its tickets sooner than silence would.
	}
	if n := s.calls.Load(); n > 0 {
		w.Say("This worker made %d builds and runs.", n)
	}
	return err
}

// runSlot pulls tickets. Whatever goes wrong between here and the coordinator, it hands the ticket
// back or falls silent, and JetStream delivers that again.
func (s *workerSession) runSlot(ctx context.Context, slot int) error {
	var consumer jetstream.Consumer
	for ctx.Err() == nil {
		var (
			message jetstream.Msg
			err     error
		)
		message, consumer, err = s.pull(ctx, consumer)
		if errors.Is(err, nats.ErrTimeout) {
			// A queue that is gone can be as silent as one that is empty.
			consumer = nil
			continue
		}
		if err == nil {
			err = s.workOn(ctx, message, slot)
		}
		if err == nil || ctx.Err() != nil {
			continue
		}
		if _, unfit := errors.AsType[unfitError](err); unfit {
			return err
		}
		s.warnIfHeldUp(err)
		if message != nil {
			s.worker.Log.Debug("handed a ticket back", "after", err)
		}
		consumer = nil
		time.Sleep(reconnectWait / 2)
	}
	return nil
}

func (s *workerSession) warnIfHeldUp(err error) {
	advice := limitAdvice(err)
	if advice == "" && !errors.Is(err, errAuthUnknown) {
		return
	}
	s.warnOfLimit.Do(func() { s.worker.Log.Warn(fmt.Sprintf("the server holds this worker up: %v%s", err, advice)) })
}

// pull takes the next ticket from a consumer. It looks the consumer up if that is nil, and returns it.
func (s *workerSession) pull(
	ctx context.Context, consumer jetstream.Consumer,
) (jetstream.Msg, jetstream.Consumer, error) {
	err := s.conn.checkAuth()
	if errors.Is(err, errNoAuth) {
		return nil, nil, unfitError{explain(s.conn.nats.ConnectedAddr(), err)}
	}
	if err != nil {
		return nil, nil, err
	}
	if !s.conn.nats.IsConnected() {
		return nil, nil, nats.ErrDisconnected
	}
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	if consumer == nil {
		consumer, err = s.findConsumer(ctx)
		if err != nil {
			return nil, nil, err
		}
	}
	message, err := consumer.Next(jetstream.FetchContext(ctx))
	return message, consumer, err
}

// findConsumer tells the user, once, if there is no run yet.
func (s *workerSession) findConsumer(ctx context.Context) (jetstream.Consumer, error) {
	consumer, err := s.conn.consumer(ctx)
	if err == nil {
		s.saidWaiting.Store(false)
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		said := s.saidWaiting.Swap(true)
		if !said {
			s.worker.Say("Connected, and waiting for a run with the name %q.", s.conn.name)
		}
	}
	return consumer, err
}

// workOn works on a ticket or, if its problem is not open here, opens that.
func (s *workerSession) workOn(ctx context.Context, message jetstream.Msg, slot int) error {
	var t ticket
	if err := decoder.Unmarshal(message.Data(), &t); err != nil {
		return message.Term()
	}
	ws := s.enterWorkspace(t.Problem)
	if ws == nil {
		return s.switchProblem(ctx, message, t)
	}
	defer ws.inUse.RUnlock()
	working, done := context.WithCancel(ctx)
	defer done()
	go keepInProgress(working, message)

	r := report{}
	for {
		r.Ticket = t.ID
		r.Worker = s.id
		r.Host = s.hostname
		r.Slot = slot
		o, err := s.send(ctx, t.ReportTo, r)
		switch {
		case err != nil:
			return errors.Join(err, message.Nak())
		case o.Leave != "":
			return errors.Join(unfitError{errors.New("this worker is sent away: " + o.Leave)}, message.Nak())
		case o.Drop:
			return nil
		case o.Call == 0:
			return message.Ack()
		}
		r, err = ws.execute(ctx, slot, o)
		if ctx.Err() != nil {
			return message.Nak()
		}
		if err != nil {
			r = report{Error: err.Error()}
		}
		r.Call = o.Call
		s.calls.Add(1)
	}
}

// keepInProgress tells JetStream, which times the silence, that a ticket is being worked on.
func keepInProgress(ctx context.Context, message jetstream.Msg) {
	tick := time.Tick(ackWait / 5)
	for {
		select {
		case <-tick:
			_ = message.InProgress() // If it is lost, another worker gets the ticket.
		case <-ctx.Done():
			return
		}
	}
}

// send sends a report, and waits for the order that answers it.
func (s *workerSession) send(ctx context.Context, subject string, r report) (order, error) {
	ctx, cancel := context.WithTimeout(ctx, ackWait)
	defer cancel()
	data, err := s.conn.encode(ctx, r)
	if err != nil {
		return order{}, err
	}
	answer, err := s.conn.nats.RequestWithContext(ctx, subject, data)
	if err != nil {
		return order{}, err
	}
	var o order
	err = s.conn.decode(ctx, answer.Data, &o)
	return o, err
}
