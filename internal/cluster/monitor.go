package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/nats-io/nats.go"
)

// A serverMonitor has a worker wait for a server that is away, and leave one that refuses it.
type serverMonitor struct {
	address  string
	say      func(format string, args ...any)
	watchdog *watchdog
	// joined is the context of the worker's session, and leave ends it.
	joined context.Context
	leave  context.CancelCauseFunc
	// saidWaiting is set once the user has been told that the server is away.
	saidWaiting atomic.Bool
}

func (m *serverMonitor) options() []nats.Option {
	return []nats.Option{
		nats.RetryOnFailedConnect(true),
		nats.ReconnectJitter(0, 0),
		nats.ConnectHandler(m.onConnect),
		nats.ReconnectHandler(m.onConnect),
		nats.ReconnectErrHandler(m.onConnectError),
		nats.ClosedHandler(func(conn *nats.Conn) { m.giveUp(cmp.Or(conn.LastError(), nats.ErrNoServers)) }),
	}
}

func (m *serverMonitor) onConnect(*nats.Conn) {
	m.saidWaiting.Store(false)
	m.watchdog.connected.Store(true)
}

func (m *serverMonitor) onConnectError(_ *nats.Conn, err error) {
	if isRefusal(err) {
		m.fail(err)
		return
	}
	if m.joined.Err() != nil {
		return
	}
	said := m.saidWaiting.Swap(true)
	if !said {
		m.say("Waiting for the server at %s.", m.address)
	}
}

// giveUp is for a server that has not come.
func (m *serverMonitor) giveUp(why error) {
	m.fail(fmt.Errorf("%w; start the run first, with the same --name, or give a longer --wait", why))
}

func (m *serverMonitor) fail(err error) { m.leave(explain(m.address, err)) }
