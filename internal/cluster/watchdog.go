package cluster

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// A watchdog tells when a server has been silent for too long. It is the connection's
// dialer, so that it sees every byte, and can end an attempt that nats.go is waiting on.
type watchdog struct {
	timeout time.Duration
	// connected says that the handshake is over, and heard that bytes have come since the last check.
	connected, heard atomic.Bool
	// abandoned ends all dialing, and closes the socket.
	abandoned context.Context
	abandon   context.CancelFunc
}

func newWatchdog(timeout time.Duration) *watchdog {
	w := &watchdog{timeout: timeout}
	w.abandoned, w.abandon = context.WithCancel(context.Background())
	return w
}

// options make an idle connection ask often enough to hear something in time.
func (w *watchdog) options() []nats.Option {
	interval := max(10*time.Millisecond, min(pingInterval, w.timeout/4))
	return []nats.Option{
		nats.SetCustomDialer(w),
		nats.SkipHostLookup(),
		nats.PingInterval(interval),
		nats.MaxPingsOutstanding(int(2 * pingInterval / interval)),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { w.connected.Store(false) }),
	}
}

// watch calls expire once the timeout has passed, unless ctx ends first. It counts its
// own checks and not the time, so that a worker which was suspended blames no server.
func (w *watchdog) watch(ctx context.Context, expire func()) {
	const checks = 20
	ticker := time.NewTicker(max(time.Millisecond, w.timeout/checks))
	defer ticker.Stop()
	for silent := 0; silent < checks; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			// A connection that works is still needed, to hand the tickets back.
			if !w.connected.Load() {
				w.abandon()
			}
			return
		}
		silent++
		heard := w.heard.Swap(false)
		if heard && w.connected.Load() {
			silent = 0
		}
	}
	expire()
	w.abandon()
}

// Dial implements [nats.CustomDialer].
func (w *watchdog) Dial(network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectTimeout}
	conn, err := dialer.DialContext(w.abandoned, network, address)
	if err != nil {
		return nil, err
	}
	release := context.AfterFunc(w.abandoned, func() { _ = conn.Close() }) // It may be closed already.
	return &watchedConn{conn, w, release}, nil
}

type watchedConn struct {
	net.Conn
	watchdog *watchdog
	release  func() bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.watchdog.heard.Store(true)
	}
	return n, err
}

func (c *watchedConn) Close() error {
	c.release()
	return c.Conn.Close()
}
