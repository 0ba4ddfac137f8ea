package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/host"
)

// A Worker makes the calls that a coordinator orders.
type Worker struct {
	// Slots is how many it makes at once.
	Slots int
	// Dir is where it makes its folders; if empty, the temporary folder.
	Dir string
	// Host starts a problem's evaluator.
	Host func(*problem.Problem) (*host.Host, error)
	// Stay keeps it for the next run when one ends.
	Stay bool
	// ServerTimeout is how long it waits for a server that cannot be reached.
	ServerTimeout time.Duration
	Log           hclog.Logger
	// Say is told what people want to know.
	Say func(format string, args ...any)
}

var errRunOver = errors.New("the run is over")

// Join works for the runs on a server until one ends, or ctx does.
func (w Worker) Join(ctx context.Context, urls string, access Access) error {
	options, address, err := access.clientOptions(urls)
	if err != nil {
		return err
	}
	joined, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	m := &serverMonitor{address: address, say: w.Say, joined: joined, leave: leave}
	m.watchdog = newWatchdog(w.ServerTimeout)
	defer m.watchdog.abandon()
	go m.watchdog.watch(joined, func() { m.giveUp(fmt.Errorf("it has not answered for %v", w.ServerTimeout)) })

	conn, err := connect(urls, access, slices.Concat(options, m.watchdog.options(), m.options())...)
	if err != nil {
		return explain(address, err)
	}
	defer conn.nats.Close()
	context.AfterFunc(conn.denied, func() { m.fail(context.Cause(conn.denied)) })
	_, err = conn.nats.Subscribe(conn.name.subject(topicOver), func(*nats.Msg) {
		if !w.Stay {
			leave(errRunOver)
		}
	})
	if err != nil {
		return cmp.Or(context.Cause(joined), err)
	}

	err = w.serve(joined, conn)
	err = cmp.Or(err, context.Cause(joined))
	if ctx.Err() != nil || errors.Is(err, errRunOver) {
		return nil
	}
	return err
}
