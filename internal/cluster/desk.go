package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/attune/attune/core"
)

// A desk issues tickets, and answers the reports of those who hold them.
type desk struct {
	link    *link
	subject string
	log     hclog.Logger
	// broken ends with a fault that ends the run.
	broken context.Context
	fail   context.CancelCauseFunc

	mu sync.Mutex
	// problem is the hash of the parcel that is on offer.
	problem string
	// seats has the tickets that are out, by ID. Those that nobody has pulled are nil, and spare counts them.
	seats map[string]*seat
	spare int
	// unfit has why a worker is sent away, by its ID.
	unfit map[string]string
	judge *judge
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

func newDesk(l *link, log hclog.Logger) *desk {
	d := &desk{link: l, subject: "attune." + string(l.name) + ".reports." + rand.Text(), log: log, unfit: map[string]string{}}
	d.broken, d.fail = context.WithCancelCause(context.Background())
	return d
}

// turnTo voids the tickets of the last problem.
func (d *desk) turnTo(problem string, j *judge) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.seats {
		if s != nil {
			d.vacate(s)
		}
	}
	d.problem, d.judge, d.seats, d.spare, d.matcher = problem, j, map[string]*seat{}, 0, newMatcher()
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
	data, _ := cbor.Marshal(ticket{d.problem, id, d.subject}) // Strings always marshal.
	_, _ = d.link.js.PublishAsync(d.link.tickets(), data)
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
		d.answer(s.asking, order{Leave: d.unfit[s.slot.worker]})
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
	case d.unfit[r.Worker] != "":
		d.answer(m, order{Leave: d.unfit[r.Worker]})
	case !out:
		d.answer(m, order{})
	case r.Call == 0:
		d.admit(m, r, s)
	case s == nil || s.slot.slotID != slotID{r.Worker, r.Slot} || s.call.Call != r.Call || !s.pending:
		d.answer(m, order{Drop: true})
	case r.Error != "" && !s.lease.doubted:
		// If the next worker has an error too, the machine is not the cause.
		s.lease.doubted = true
		d.dismiss(r, r.Error)
		d.answer(m, order{Leave: r.Error})
	default:
		s.asking, s.pending = m, false
		s.lease.results <- r
	}
}

// dismiss sends a worker away at its next report.
func (d *desk) dismiss(r report, why string) {
	if d.unfit[r.Worker] == "" {
		d.unfit[r.Worker] = why
		d.log.Warn(fmt.Sprintf("a worker on %s is sent away: %s", r.Host, why))
	}
}

// lost reports whether a ticket that the queue never got is still wanted.
func (d *desk) lost(data []byte) bool {
	var t ticket
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = decoder.Unmarshal(data, &t) // It was written here.
	_, out := d.seats[t.ID]
	return out
}

// admit takes in a worker that has pulled a ticket: a spare one, or that of a worker that is lost.
func (d *desk) admit(m *nats.Msg, r report, s *seat) {
	if s != nil && s.lease != nil {
		d.log.Debug("a trial goes to another worker", "host", r.Host)
		if s.slot, s.asking = d.slot(r.Worker, r.Slot), m; s.pending {
			d.send(s)
		}
		return
	} else if s != nil {
		s.asking = m
		d.vacate(s)
		return
	}
	s = &seat{ticket: r.Ticket, slot: d.slot(r.Worker, r.Slot), asking: m}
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
	if why := d.unfit[s.slot.worker]; s.asking != nil && why != "" {
		d.answer(s.asking, order{Leave: why})
	} else if s.asking != nil {
		d.answer(s.asking, s.call)
	}
	s.asking = nil
}
