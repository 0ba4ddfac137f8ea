package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/fxamacker/cbor/v2"
	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/eval"
)

// A Coordinator is the run's side. It is the [core.Pool] of the problem that it last offered.
type Coordinator struct {
	// Address is where the server is, without any secret.
	Address string

	// These reach the server, for the coordinator and for the run's own worker.
	urls    string
	access  Access
	options []nats.Option
	// stopServer is nil if the server is another's.
	stopServer func()

	log        hclog.Logger
	conn       *connection
	streams    *streams
	dispatcher *dispatcher
	// restoring is set while a queue that has vanished is made again.
	restoring atomic.Bool
}

// Dial uses a server that is running.
func Dial(ctx context.Context, urls string, access Access, log hclog.Logger) (*Coordinator, error) {
	options, address, err := access.clientOptions(urls)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{Address: address, urls: urls, access: access, options: options, log: log}
	if err := c.open(ctx, jetstream.FileStorage); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Coordinator) open(ctx context.Context, storage jetstream.StorageType) error {
	conn, err := connect(c.urls, c.access, c.options...)
	if err != nil {
		return explain(c.Address, err)
	}
	c.conn = conn
	c.streams = &streams{conn: conn, storage: storage}
	c.dispatcher = newDispatcher(conn, c.log)
	conn.js, err = jetstream.New(conn.nats,
		jetstream.WithPublishAsyncMaxPending(math.MaxInt32),
		jetstream.WithPublishAsyncErrHandler(c.onPublishError))
	if err == nil {
		err = c.claimName(ctx)
	}
	if err != nil {
		conn.nats.Close()
		return c.explain(err)
	}
	c.watchConnection()
	return nil
}

// claimName takes the run's name, and clears what a run that was killed left under it.
func (c *Coordinator) claimName(ctx context.Context) error {
	if err := c.conn.checkAuth(); err != nil {
		return err
	}
	name := c.conn.name
	if _, err := c.conn.nats.Request(name.subject(topicTaken), nil, 2*time.Second); err == nil {
		return fmt.Errorf("another run there has the name %q; give this one and its workers another --name", name)
	}
	account, err := c.conn.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	c.streams.limits = limitsOf(account)
	c.streams.remove(ctx)
	sayTaken := func(m *nats.Msg) { _ = m.Respond(nil) }
	if _, err := c.conn.nats.Subscribe(name.subject(topicTaken), sayTaken); err != nil {
		return err
	}
	if err := c.dispatcher.subscribe(); err != nil {
		return err
	}
	return c.streams.declare(ctx)
}

// explain prefers a denial to the timeout that it causes.
func (c *Coordinator) explain(err error) error {
	return explain(c.Address, cmp.Or(context.Cause(c.conn.denied), err))
}

// Offer makes a problem the one that workers get, and returns the number and the size of its files.
// The local evaluator has described it, and will repeat some of the workers' calls.
func (c *Coordinator) Offer(
	ctx context.Context, use string, setup core.Setup, local core.Evaluator, d *core.Description,
) (files int, size uint64, err error) {
	b, contents, err := pack(use, setup, d, c.access)
	if err != nil {
		return 0, 0, err
	}
	for _, content := range contents {
		size += uint64(len(content))
	}
	if links := b.unfollowed; links != nil {
		const format = "workers do not get what is behind %s, such as %s; if trials need one, name it in inputs"
		c.log.Warn(fmt.Sprintf(format, english.Plural(len(links), "link", ""), links[0]))
	}
	objects, pieces := splitIntoPieces(contents)
	b.Pieces = pieces
	encoded, err := cbor.Marshal(b)
	if err != nil {
		return 0, 0, err
	}
	problem := hashOf(encoded)
	objects[problem] = encoded
	c.streams.setContents(ctx, objects)
	c.dispatcher.setProblem(problem, newResultVerifier(local, setup.Needs, d.Timed))
	// If the server is away, restore will do it.
	if err := c.streams.declare(ctx); err != nil && c.Connected() {
		return 0, 0, c.explain(err)
	}
	return len(b.Files), size, nil
}

// Lend implements [core.Pool].
func (c *Coordinator) Lend(ctx context.Context, request core.Request, place int64) (eval.Lease, error) {
	l := newLease(c.dispatcher, request, place)
	if err := l.acquire(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

// Evaluators returns how many have had trials of this problem, and how many are on one now.
func (c *Coordinator) Evaluators() (all, busy int) { return c.dispatcher.countSlots() }

// Connected reports whether the server is there.
func (c *Coordinator) Connected() bool { return c.conn.nats.IsConnected() }

// Work makes this process a worker too, until ctx ends. If that one fails, so does the run.
func (c *Coordinator) Work(ctx context.Context, w Worker) {
	conn, err := connect(c.urls, c.access, c.options...)
	if err == nil {
		defer conn.nats.Close()
		err = w.serve(ctx, conn)
	}
	if err != nil && ctx.Err() == nil {
		const format = "this machine cannot work from a copy of the problem's files, and so no other could: %w"
		c.dispatcher.fail(fmt.Errorf(format, err))
	}
}

// Close tells the workers that the run is over, and leaves nothing on the server.
func (c *Coordinator) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// A server that is away has the rest cleared by the next run.
	if err := c.conn.nats.Publish(c.conn.name.subject(topicOver), nil); err == nil {
		c.streams.remove(ctx)
	}
	c.conn.nats.Close()
	if c.stopServer != nil {
		c.stopServer()
	}
}
