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

	"github.com/dustin/go-humanize/english"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// A shift is a worker on one connection.
type shift struct {
	Worker
	*link
	id, host string
	// waiting says that the user has been told that there is no run.
	waiting atomic.Bool
	calls   atomic.Int64
	// limited warns once of what the server does not allow.
	limited sync.Once

	preparing sync.Mutex
	// refusal is why the worker was turned away.
	refusal error
	bench   atomic.Pointer[bench]
}

// serve returns nil if ctx ends.
func (w Worker) serve(ctx context.Context, l *link) error {
	s := &shift{Worker: w, link: l, id: rand.Text()}
	s.host, _ = os.Hostname() // It is only for messages.
	group, working := errgroup.WithContext(ctx)
	for i := range w.Slots {
		group.Go(func() error { return s.work(working, i) })
	}
	err := errors.Join(group.Wait(), s.bench.Swap(nil).close())
	if l.conn.IsConnected() {
		_ = l.conn.FlushTimeout(time.Second) // It hands back its tickets sooner than silence would.
	}
	if n := s.calls.Load(); n > 0 {
		w.Say("This worker made %d builds and runs.", n)
	}
	return err
}

// work pulls tickets. Whatever goes wrong between here and the coordinator, it hands the ticket
// back or falls silent, and JetStream delivers that again.
func (s *shift) work(ctx context.Context, slot int) error {
	var consumer jetstream.Consumer
	for ctx.Err() == nil {
		message, err := s.pull(ctx, &consumer)
		if errors.Is(err, nats.ErrTimeout) {
			// A queue that is gone can be as silent as one that is empty.
			consumer = nil
			continue
		} else if err == nil {
			err = s.hold(ctx, message, slot)
		}
		if _, unfit := errors.AsType[unfitError](err); unfit && ctx.Err() == nil {
			return err
		} else if err != nil && ctx.Err() == nil {
			if advice := limitAdvice(err); advice != "" || errors.Is(err, errUnvetted) {
				s.limited.Do(func() { s.Log.Warn(fmt.Sprintf("the server holds this worker up: %v%s", err, advice)) })
			}
			if message != nil {
				s.Log.Debug("handed a ticket back", "after", err)
			}
			consumer = nil
			time.Sleep(reconnectWait / 2)
		}
	}
	return nil
}

func (s *shift) pull(ctx context.Context, consumer *jetstream.Consumer) (_ jetstream.Msg, err error) {
	if err := s.vet(); errors.Is(err, errOpen) {
		return nil, unfitError{explain(s.conn.ConnectedAddr(), err)}
	} else if err != nil {
		return nil, err
	}
	// A pull that a restart of the server has lost ends only with its time.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if !s.conn.IsConnected() {
		return nil, nats.ErrDisconnected
	} else if *consumer == nil {
		if *consumer, err = s.consumer(ctx); err != nil {
			if errors.Is(err, jetstream.ErrStreamNotFound) && !s.waiting.Swap(true) {
				s.Say("Connected, and waiting for a run with the name %q.", s.name)
			}
			return nil, err
		}
		s.waiting.Store(false)
	}
	return (*consumer).Next(jetstream.FetchContext(ctx))
}

// hold follows the coordinator's orders for as long as it has any.
func (s *shift) hold(ctx context.Context, message jetstream.Msg, slot int) error {
	var t ticket
	if err := decoder.Unmarshal(message.Data(), &t); err != nil {
		return message.Term()
	}
	// Opening a problem can take long, and another worker may have it open.
	b := s.bench.Load()
	if b == nil || b.problem != t.Problem || !b.use.TryRLock() {
		return s.prepare(ctx, message, t)
	}
	defer b.use.RUnlock()
	working, done := context.WithCancel(ctx)
	defer done()
	go keepInProgress(working, message)
	for r := (report{}); ; {
		r.Ticket, r.Worker, r.Host, r.Slot = t.ID, s.id, s.host, slot
		o, err := s.ask(ctx, t.Desk, r)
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
		if r = b.call(ctx, slot, o); ctx.Err() != nil {
			return message.Nak()
		}
		s.calls.Add(1)
	}
}

// keepInProgress tells JetStream, which times the silence, that a ticket is being worked on.
func keepInProgress(ctx context.Context, message jetstream.Msg) {
	for tick := time.Tick(ackWait / 5); ; {
		select {
		case <-tick:
			_ = message.InProgress() // If it is lost, another worker gets the ticket.
		case <-ctx.Done():
			return
		}
	}
}

func (s *shift) ask(ctx context.Context, desk string, r report) (o order, err error) {
	ctx, cancel := context.WithTimeout(ctx, ackWait)
	defer cancel()
	data, err := s.seal(ctx, r)
	if err != nil {
		return o, err
	}
	answer, err := s.conn.RequestWithContext(ctx, desk, data)
	if err == nil {
		err = s.unseal(ctx, answer.Data, &o)
	}
	return o, err
}

// prepare opens a ticket's problem in place of the last, once the other slots have left that.
func (s *shift) prepare(ctx context.Context, message jetstream.Msg, t ticket) error {
	p, err := s.fetchParcel(ctx, t.Problem)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		// The run has gone on to another problem, or will issue the ticket again.
		return message.Ack()
	} else if err := errors.Join(err, message.Nak()); err != nil {
		return err
	}
	s.preparing.Lock()
	defer s.preparing.Unlock()
	b := s.bench.Load()
	if b != nil && b.problem == t.Problem || ctx.Err() != nil || s.refusal != nil {
		return s.refusal
	}
	contents, err := s.fetchFiles(ctx, p)
	if err != nil {
		return err
	} else if err = s.bench.Swap(nil).close(); err == nil {
		b, err = s.openBench(ctx, t.Problem, p, contents)
		s.bench.Store(b)
	}
	if err != nil && ctx.Err() == nil {
		_, _ = s.ask(ctx, t.Desk, report{Host: s.host, Error: err.Error()}) // The worker's own user is told in any case.
		s.refusal = unfitError{fmt.Errorf("this worker is turned away: %s", err.Error())}
		return s.refusal
	} else if err == nil {
		s.Say("Working on %s, with %s.", p.Use, english.Plural(s.Slots, "evaluator", ""))
	}
	return err
}

// An unfitError ends a worker.
type unfitError struct{ error }
