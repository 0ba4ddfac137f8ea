package cluster

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
)

// An assignment waits for its target's next trial for minIdle, and for the time that the last trial took
// divided by idleDivisor, but for no more than maxIdle.
const (
	minIdle     = 5 * time.Millisecond
	maxIdle     = 500 * time.Millisecond
	idleDivisor = 4
)

// A dispatcher issues tickets, and gives trials to the workers that hold them.
type dispatcher struct {
	conn *connection
	// subject is where reports come in.
	subject string
	log     hclog.Logger
	// failed ends with an error that ends the run.
	failed context.Context
	fail   context.CancelCauseFunc

	mu sync.Mutex
	// problem is the hash of the bundle that is on offer.
	problem  string
	verifier *resultVerifier
	matcher  matcher
	// tickets has those that are out, by ID. One that nobody has pulled is nil, and spare counts these.
	tickets map[string]*assignment
	spare   int
	// unfit has why a worker is sent away, by its ID.
	unfit map[string]string
}

// An assignment is a ticket that a worker holds, or held until it was lost.
type assignment struct {
	ticket string
	slot   *slot
	// unanswered is the report that awaits an order, if there is one.
	unanswered *nats.Msg
	// lease is nil between trials.
	lease *lease
	// order is the last one, and pending says that its result is still to come.
	order   order
	pending bool
}

func newDispatcher(conn *connection, log hclog.Logger) *dispatcher {
	d := &dispatcher{
		conn:    conn,
		subject: conn.name.subject(topicReports) + "." + rand.Text(),
		log:     log,
		unfit:   map[string]string{},
	}
	d.failed, d.fail = context.WithCancelCause(context.Background())
	return d
}

// setProblem voids the tickets of the last problem.
func (d *dispatcher) setProblem(problem string, verifier *resultVerifier) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, a := range d.tickets {
		if a != nil {
			d.retire(a)
		}
	}
	d.problem = problem
	d.verifier = verifier
	d.matcher = newMatcher()
	d.tickets = map[string]*assignment{}
	d.spare = 0
}

func (d *dispatcher) countSlots() (all, busy int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.matcher.slots), d.matcher.runningCount
}

// isOutstanding reports whether a ticket is still wanted.
func (d *dispatcher) isOutstanding(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, out := d.tickets[id]
	return out
}

// add gives a lease an idle assignment, or else sees to it that there is a ticket for it.
func (d *dispatcher) add(l *lease) {
	d.mu.Lock()
	defer d.mu.Unlock()
	idle := d.matcher.takeIdle(l.request)
	if idle != nil {
		d.bind(idle, l)
		return
	}
	d.matcher.enqueue(l)
	if d.spare < d.matcher.waitingCount {
		d.issue(nil)
		d.spare++
	}
}

// submit gives an order to the worker of a lease, and returns the verifier for its result.
func (d *dispatcher) submit(l *lease, o order) *resultVerifier {
	d.mu.Lock()
	defer d.mu.Unlock()
	a := l.assignment
	o.Call = a.order.Call + 1
	a.order = o
	a.pending = true
	d.sendOrder(a)
	return d.verifier
}

// release ends a lease. It keeps the worker on its target if that has another trial, or gets one soon.
func (d *dispatcher) release(l *lease) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a := l.assignment
	if a == nil {
		d.matcher.dequeue(l)
		return
	}
	a.lease = nil
	d.matcher.noteEnd(l.request)
	if a.unanswered == nil || d.unfit[a.slot.worker] != "" {
		d.retire(a)
		return
	}
	next := d.matcher.takeBestFor(a.slot)
	if next != nil {
		d.bind(a, next)
		return
	}
	d.keepIdle(a, min(maxIdle, minIdle+time.Since(l.bound)/idleDivisor))
}

// reissue gives each ticket that is out a new message, and a new ID that voids the old one. The
// server may have lost any of them, and a worker that still holds one may be lost next.
func (d *dispatcher) reissue() {
	d.mu.Lock()
	defer d.mu.Unlock()
	old := d.tickets
	d.tickets = map[string]*assignment{}
	for _, a := range old {
		switch {
		case a == nil:
			d.issue(nil)
		case a.lease == nil:
			d.retire(a)
		default:
			a.unanswered = nil
			a.ticket = d.issue(a)
		}
	}
}

// The methods below need d.mu to be held.

// issue publishes a new ticket for an assignment, or for nil a spare one. It waits for no
// acknowledgement: a ticket is lost only with the connection, and then all are reissued.
func (d *dispatcher) issue(a *assignment) (id string) {
	id = rand.Text()
	d.tickets[id] = a
	data, _ := cbor.Marshal(ticket{Problem: d.problem, ID: id, ReportTo: d.subject}) // Strings always marshal.
	_, _ = d.conn.js.PublishAsync(d.conn.name.subject(topicTickets), data)
	return id
}

func (d *dispatcher) bind(a *assignment, l *lease) {
	a.lease = l
	l.assignment = a
	l.bound = time.Now()
	d.matcher.noteStart(a.slot, l.request)
	close(l.ready)
}

// keepIdle retires an assignment after some time, unless it has had a trial by then.
func (d *dispatcher) keepIdle(a *assignment, wait time.Duration) {
	d.matcher.addIdle(a)
	lastCall := a.order.Call
	time.AfterFunc(wait, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if a.lease == nil && a.order.Call == lastCall {
			d.retire(a)
		}
	})
}

// retire ends an assignment, and lets its worker acknowledge the ticket.
func (d *dispatcher) retire(a *assignment) {
	delete(d.tickets, a.ticket)
	d.matcher.removeIdle(a)
	if a.unanswered != nil {
		d.answer(a.unanswered, order{Leave: d.unfit[a.slot.worker]})
		a.unanswered = nil
	}
}

// sendOrder does nothing if the worker is lost. The one that gets its ticket is then sent the order.
func (d *dispatcher) sendOrder(a *assignment) {
	if a.unanswered == nil {
		return
	}
	o := a.order
	if why := d.unfit[a.slot.worker]; why != "" {
		o = order{Leave: why}
	}
	d.answer(a.unanswered, o)
	a.unanswered = nil
}
