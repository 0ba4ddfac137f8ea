package cluster

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// watchConnection has the run go on after the server has been away, and fail once it refuses.
func (c *Coordinator) watchConnection() {
	context.AfterFunc(c.conn.denied, func() { c.dispatcher.fail(c.explain(nil)) })
	c.conn.nats.SetDisconnectErrHandler(func(conn *nats.Conn, _ error) {
		if !conn.IsClosed() {
			c.log.Warn("lost the server; the run goes on when it is back")
		}
	})
	c.conn.nats.SetReconnectHandler(func(*nats.Conn) { go c.restore() })
	c.conn.nats.SetClosedHandler(func(conn *nats.Conn) {
		c.dispatcher.fail(explain(c.Address, errors.Join(nats.ErrConnectionClosed, conn.LastError())))
	})
}

// onPublishError is told of a ticket that did not reach the queue.
func (c *Coordinator) onPublishError(_ jetstream.JetStream, m *nats.Msg, err error) {
	if _, refused := errors.AsType[*jetstream.APIError](err); refused {
		c.dispatcher.fail(explain(c.Address, err))
		return
	}
	if !errors.Is(err, jetstream.ErrNoStreamResponse) {
		return
	}
	alreadyRestoring := c.restoring.Swap(true)
	if alreadyRestoring {
		return
	}
	go func() {
		defer c.restoring.Store(false)
		var t ticket
		_ = decoder.Unmarshal(m.Data, &t) // It was written here.
		if c.dispatcher.isOutstanding(t.ID) {
			c.restore()
		}
	}()
}

// restore follows a restart of the server, which may have lost all that it held.
func (c *Coordinator) restore() {
	reconnects := c.conn.nats.Stats().Reconnects
	err := c.conn.checkAuth()
	if err == nil {
		// A queue that has lost only its end would use those numbers again.
		c.streams.removeQueue(context.Background())
		err = c.streams.declare(context.Background())
	}
	if err == nil {
		c.dispatcher.reissue()
		return
	}
	// If the connection was lost meanwhile, the next one brings another try.
	if c.Connected() && c.conn.nats.Stats().Reconnects == reconnects {
		c.dispatcher.fail(explain(c.Address, err))
	}
}
