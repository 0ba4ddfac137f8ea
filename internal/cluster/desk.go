package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attune/attune/core"
)

// A desk issues tickets, and answers the reports of those who hold them.
type desk struct {
	link *link
	log  hclog.Logger
	// broken ends with a fault that ends the run.
	broken context.Context
	fail   context.CancelCauseFunc

	mu sync.Mutex
	// problem is the hash of the parcel that is on offer.
	problem string
	// seats has the tickets that are out, by ID. Those that nobody has pulled are nil, and spare counts them.
	seats map[string]*seat
	spare int
	matcher
}

// A seat is a ticket that a worker holds, or held until it was lost.
type seat struct {
	ticket string
	slot   *slot
	// asking is the report that awaits an order, if there is one.
	asking *nats.Msg
	// lease is nil between trials.
	lease *lease
	// call is the last order, and pending says that its result is still to come.
	call    order
	pending bool
}

// A lease is a trial's claim on a seat.
type lease struct {
	desk    *desk
	request core.Request
	place   int64
	seat    *seat
	since   time.Time
	seated  chan struct{}
	results chan report
	// doubted says that a worker has been sent away over it.
	doubted bool
}

func newDesk(l *link, log hclog.Logger) *desk {
	d := &desk{link: l, log: log}
	d.broken, d.fail = context.WithCancelCause(context.Background())
	return d
}

// turnTo voids the tickets of the last problem.
func (d *desk) turnTo(problem string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.seats {
		if s != nil {
			d.vacate(s)
		}
	}
	d.problem, d.seats, d.spare, d.matcher = problem, map[string]*seat{}, 0, newMatcher()
}

// Evaluators returns how many have had trials of this problem, and how many are on one now.
func (d *desk) Evaluators() (all, busy int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.slots), d.busy
}

// Lend implements [core.Pool].
func (d *desk) Lend(ctx context.Context, request core.Request, place int64) (core.Lease, error) {
	l := &lease{desk: d, request: request, place: place, seated: make(chan struct{}), results: make(chan report, 1)}
	d.mu.Lock()
	if s := d.bestSeat(request); s != nil {
		d.bind(s, l)
	} else if d.wait(l); d.spare < d.waiting {
		id := rand.Text()
		d.seats[id], d.spare = nil, d.spare+1
		d.publish(id)
	}
	d.mu.Unlock()
	select {
	case <-l.seated:
		return l, nil
	case <-ctx.Done():
	case <-d.broken.Done():
		ctx = d.broken
	}
	l.Release()
	return nil, context.Cause(ctx)
}

// publish waits for no acknowledgement: a ticket is lost only with the connection, and then all are reissued.
func (d *desk) publish(id string) {
	data, _ := cbor.Marshal(ticket{d.problem, id}) // Strings always marshal.
	message := &nats.Msg{Subject: d.link.tickets(), Data: data}
	_, _ = d.link.js.PublishMsgAsync(message, jetstream.WithStallWait(time.Minute))
}

// reissue gives each ticket that is out a new message, and a new ID that voids the old one. The
// server may have lost any of them, and a worker that still holds one may be lost next.
func (d *desk) reissue() {
	d.mu.Lock()
	defer d.mu.Unlock()
	old := d.seats
	d.seats = map[string]*seat{}
	for _, s := range old {
		id := rand.Text()
		if s != nil && s.lease == nil {
			d.vacate(s)
			continue
		} else if s != nil {
			s.ticket, s.asking = id, nil
		}
		d.seats[id] = s
		d.publish(id)
	}
}

func (d *desk) bind(s *seat, l *lease) {
	s.lease, l.seat, l.since = l, s, time.Now()
	d.seat(s.slot, l.request)
	close(l.seated)
}

func (d *desk) answer(m *nats.Msg, o order) {
	// An order that is lost is given again, to whoever gets the ticket next.
	if data, err := d.link.seal(context.Background(), o); err == nil {
		_ = m.Respond(data)
	}
}

// vacate lets a seat's worker acknowledge its ticket.
func (d *desk) vacate(s *seat) {
	if delete(d.seats, s.ticket); s.asking != nil {
		d.answer(s.asking, order{})
	}
	s.asking, d.lingering = nil, slices.DeleteFunc(d.lingering, func(other *seat) bool { return other == s })
}

func (d *desk) receive(m *nats.Msg) {
	var r report
	if err := d.link.unseal(context.Background(), m.Data, &r); err != nil {
		d.answer(m, order{Drop: true})
		return
	} else if r.Ticket == "" {
		d.log.Warn(fmt.Sprintf("a worker on %s is turned away: %s", r.Host, r.Error))
		d.answer(m, order{})
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch s, out := d.seats[r.Ticket]; {
	case !out:
		d.answer(m, order{})
	case r.Call == 0:
		d.admit(m, r, s)
	case s == nil || s.slot.name != r.Slot || s.call.Call != r.Call || !s.pending:
		d.answer(m, order{Drop: true})
	case r.Error != "" && !s.lease.doubted:
		// If the next worker has an error too, the machine is not the cause.
		d.log.Warn(fmt.Sprintf("a worker on %s is sent away after an error: %s", r.Host, r.Error))
		s.lease.doubted = true
		d.answer(m, order{Leave: true})
	default:
		s.asking, s.pending = m, false
		s.lease.results <- r
	}
}

// admit takes in a worker that has pulled a ticket: a spare one, or that of a worker that is lost.
func (d *desk) admit(m *nats.Msg, r report, s *seat) {
	if s != nil && s.lease != nil {
		d.log.Debug("a trial goes to another worker", "host", r.Host)
		if s.slot, s.asking = d.slot(r.Slot), m; s.pending {
			d.send(s)
		}
		return
	} else if s != nil {
		s.asking = m
		d.vacate(s)
		return
	}
	s = &seat{ticket: r.Ticket, slot: d.slot(r.Slot), asking: m}
	d.seats[s.ticket], d.spare = s, d.spare-1
	l := d.bestOwn(s.slot)
	if l == nil {
		l = d.neediest()
	}
	if l == nil {
		d.vacate(s)
	} else {
		d.bind(s, l)
	}
}

func (d *desk) send(s *seat) {
	if s.asking != nil {
		d.answer(s.asking, s.call)
	}
	s.asking = nil
}

func (l *lease) call(ctx context.Context, o order) (r report, err error) {
	d, s := l.desk, l.seat
	d.mu.Lock()
	o.Call = s.call.Call + 1
	s.call, s.pending = o, true
	d.send(s)
	d.mu.Unlock()
	select {
	case r = <-l.results:
	case <-ctx.Done():
		return r, context.Cause(ctx)
	case <-d.broken.Done():
		return r, context.Cause(d.broken)
	}
	if r.Failure != nil {
		return r, r.Failure
	} else if r.Error != "" {
		return r, fmt.Errorf("the worker on %s: %s", r.Host, r.Error)
	}
	return r, nil
}

func (l *lease) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	r, err := l.call(ctx, order{Request: request})
	if err == nil && r.Build == nil {
		err = errors.New("a worker gave no build")
	}
	return r.Build, err
}

func (l *lease) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	r, err := l.call(ctx, order{Request: request, Measure: true})
	return r.Metrics, err
}

// A worker waits for its target's next point for a share of the time that the last one took, within limits.
const lingerShare, leastLinger, mostLinger = 4, 5 * time.Millisecond, 500 * time.Millisecond

// Release keeps the worker on its target if that has another trial, or gets one soon.
func (l *lease) Release() {
	d := l.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	s := l.seat
	if s == nil {
		d.forget(l)
		return
	}
	s.lease = nil
	if d.unseat(l.request); s.asking == nil {
		d.vacate(s)
	} else if next := d.bestOwn(s.slot); next != nil {
		d.bind(s, next)
	} else {
		d.lingering = append(d.lingering, s)
		call := s.call.Call
		time.AfterFunc(min(mostLinger, leastLinger+time.Since(l.since)/lingerShare), func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if s.lease == nil && s.call.Call == call {
				d.vacate(s)
			}
		})
	}
}
