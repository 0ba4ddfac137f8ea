package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
)

// A Worker makes the calls that a coordinator orders.
type Worker struct {
	// Slots is how many it makes at once.
	Slots int
	// Dir is where it makes its folders; if empty, the temporary folder.
	Dir string
	// Host starts a problem's evaluator.
	Host func(*core.Problem) (*host.Host, error)
	// Stay keeps it for the next run when one ends.
	Stay bool
	// Patience is how long it waits for a server that cannot be reached.
	Patience time.Duration
	Log      hclog.Logger
	// Say is told what people want to know.
	Say func(format string, args ...any)
}

var errOver = errors.New("the run is over")

// Join works for the runs on a server until one ends, or ctx does.
func (w Worker) Join(ctx context.Context, urls string, access Access) error {
	options, shown, err := access.clientOptions(urls)
	if err != nil {
		return err
	}
	joined, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	giveUp := func(why error) {
		const advice = "start the run first, with the same --name, or give a longer --wait"
		leave(explain(shown, fmt.Errorf("%w; %s", why, advice)))
	}
	watchdog := newWatchdog(w.Patience)
	defer watchdog.abandon()
	go watchdog.watch(joined, func() { giveUp(fmt.Errorf("it has not answered for %v", w.Patience)) })

	var away atomic.Bool
	arrive := func(*nats.Conn) {
		away.Store(false)
		watchdog.connected.Store(true)
	}
	l, err := access.connect(urls, append(slices.Concat(options, watchdog.options()),
		nats.RetryOnFailedConnect(true), nats.ReconnectJitter(0, 0),
		nats.ConnectHandler(arrive), nats.ReconnectHandler(arrive),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if isRefusal(err) {
				leave(explain(shown, err))
			} else if joined.Err() == nil && !away.Swap(true) {
				w.Say("Waiting for the server at %s.", shown)
			}
		}),
		nats.ClosedHandler(func(conn *nats.Conn) { giveUp(cmp.Or(conn.LastError(), nats.ErrNoServers)) }))...)
	if err != nil {
		return explain(shown, err)
	}
	defer l.conn.Close()
	context.AfterFunc(l.denied, func() { leave(explain(shown, context.Cause(l.denied))) })
	if _, err := l.conn.Subscribe(l.over(), func(*nats.Msg) {
		if !w.Stay {
			leave(errOver)
		}
	}); err != nil {
		return cmp.Or(context.Cause(joined), err)
	}
	if err = cmp.Or(w.serve(joined, l), context.Cause(joined)); ctx.Err() != nil || errors.Is(err, errOver) {
		return nil
	}
	return err
}
