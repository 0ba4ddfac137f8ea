package cluster

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
)

// subscribe has the dispatcher take the workers' reports.
func (d *dispatcher) subscribe() error {
	subscription, err := d.conn.nats.Subscribe(d.subject, d.receive)
	if err != nil {
		return err
	}
	const unlimited = -1
	return subscription.SetPendingLimits(unlimited, unlimited)
}

// receive answers a report at once, or keeps it with its assignment until there is an order.
func (d *dispatcher) receive(m *nats.Msg) {
	var r report
	if err := d.conn.decode(context.Background(), m.Data, &r); err != nil {
		d.answer(m, order{Drop: true})
		return
	}
	if r.Ticket == "" {
		d.log.Warn(fmt.Sprintf("a worker on %s is turned away: %s", r.Host, r.Error))
		d.answer(m, order{})
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	a, outstanding := d.tickets[r.Ticket]
	switch {
	case d.unfit[r.Worker] != "":
		d.answer(m, order{Leave: d.unfit[r.Worker]})
	case !outstanding:
		d.answer(m, order{})
	case r.Call == 0 && a == nil:
		d.assign(m, r)
	case r.Call == 0:
		d.reassign(a, m, r)
	case a == nil || !a.awaits(r):
		d.answer(m, order{Drop: true})
	case r.Error != "" && !a.lease.retried:
		// If the next worker has an error too, the machine is not the cause.
		a.lease.retried = true
		d.markUnfit(r, r.Error)
		d.answer(m, order{Leave: r.Error})
	default:
		a.unanswered = m
		a.pending = false
		a.lease.reports <- r
	}
}

func (a *assignment) awaits(r report) bool {
	return a.pending && a.order.Call == r.Call && a.slot.slotID == slotID{r.Worker, r.Slot}
}

// assign finds a trial for a worker that has pulled a spare ticket.
func (d *dispatcher) assign(m *nats.Msg, r report) {
	a := &assignment{ticket: r.Ticket, slot: d.matcher.slot(r.Worker, r.Slot), unanswered: m}
	d.tickets[a.ticket] = a
	d.spare--
	l := d.matcher.takeBestFor(a.slot)
	if l == nil {
		l = d.matcher.takeLeastServed()
	}
	if l == nil {
		d.retire(a)
		return
	}
	d.bind(a, l)
}

// reassign lets a worker take over from one that is lost, whose ticket it has pulled.
func (d *dispatcher) reassign(a *assignment, m *nats.Msg, r report) {
	a.unanswered = m
	if a.lease == nil {
		d.retire(a)
		return
	}
	d.log.Debug("a trial goes to another worker", "host", r.Host)
	a.slot = d.matcher.slot(r.Worker, r.Slot)
	if a.pending {
		d.sendOrder(a)
	}
}

// reject has the sender of a wrong result sent away at its next report.
func (d *dispatcher) reject(r report, why string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.markUnfit(r, why)
}

func (d *dispatcher) markUnfit(r report, why string) {
	if d.unfit[r.Worker] == "" {
		d.unfit[r.Worker] = why
		d.log.Warn(fmt.Sprintf("a worker on %s is sent away: %s", r.Host, why))
	}
}

// answer ignores errors: an order that is lost is given again, to whoever gets the ticket next.
func (d *dispatcher) answer(m *nats.Msg, o order) {
	if data, err := d.conn.encode(context.Background(), o); err == nil {
		_ = m.Respond(data)
	}
}
