package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/fxamacker/cbor/v2"
	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/core"
)

// A Coordinator is the run's side. It is the [core.Pool] of the problem that it last offered.
type Coordinator struct {
	*link
	*desk
	// Address is where the server is, without any secret.
	Address string
	// stopServer is nil if the server is another's.
	stopServer func()
	// options and urls reach the server again.
	options []nats.Option
	urls    string
	access  Access
	limits  limits

	redeclaring atomic.Bool
	declaring   sync.Mutex
	// contents has the offered problem's objects, by hash.
	contents map[string][]byte
}

// Dial uses a server that is running.
func Dial(ctx context.Context, urls string, access Access, log hclog.Logger) (c *Coordinator, err error) {
	c = &Coordinator{urls: urls, access: access}
	if c.options, c.Address, err = access.clientOptions(urls); err != nil {
		return nil, err
	}
	return c, c.open(ctx, log)
}

func (c *Coordinator) open(ctx context.Context, log hclog.Logger) (err error) {
	if c.link, err = c.access.connect(c.urls, c.options...); err != nil {
		return explain(c.Address, err)
	}
	c.desk = newDesk(c.link, log)
	c.js, err = jetstream.New(c.conn, jetstream.WithPublishAsyncMaxPending(math.MaxInt32), jetstream.WithPublishAsyncErrHandler(c.unpublished))
	if err == nil {
		err = c.claim(ctx)
	}
	if err != nil {
		c.conn.Close()
		return c.explain(err)
	}
	context.AfterFunc(c.denied, func() { c.fail(c.explain(nil)) })
	c.conn.SetDisconnectErrHandler(func(conn *nats.Conn, _ error) {
		if !conn.IsClosed() {
			log.Warn("lost the server; the run goes on when it is back")
		}
	})
	c.conn.SetReconnectHandler(func(*nats.Conn) { go c.restore() })
	c.conn.SetClosedHandler(func(conn *nats.Conn) {
		c.fail(explain(c.Address, errors.Join(nats.ErrConnectionClosed, conn.LastError())))
	})
	return nil
}

// explain prefers a denial to the timeout that it causes.
func (c *Coordinator) explain(err error) error {
	return explain(c.Address, cmp.Or(context.Cause(c.denied), err))
}

// claim takes the name, and clears what a run that was killed left under it.
func (c *Coordinator) claim(ctx context.Context) error {
	if err := c.vet(); err != nil {
		return err
	}
	if _, err := c.conn.Request(c.taken(), nil, 2*time.Second); err == nil {
		return fmt.Errorf("another run there has the name %q; give this one and its workers another --name", c.name)
	}
	account, err := c.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	c.limits = limitsOf(account)
	c.clear(ctx)
	if _, err := c.conn.Subscribe(c.taken(), func(m *nats.Msg) { _ = m.Respond(nil) }); err != nil {
		return err
	}
	subscription, err := c.conn.Subscribe(c.subject, c.receive)
	if err != nil {
		return err
	}
	return errors.Join(subscription.SetPendingLimits(-1, -1), c.declare(ctx))
}

func (c *Coordinator) clear(ctx context.Context) {
	// Mostly they do not exist.
	_ = c.js.DeleteStream(ctx, c.stream())
	_ = c.js.DeleteObjectStore(ctx, c.stream())
}

// declare gives the server the queue and the objects that it lacks.
func (c *Coordinator) declare(ctx context.Context) error {
	c.declaring.Lock()
	defer c.declaring.Unlock()
	storage := jetstream.FileStorage
	if c.stopServer != nil {
		storage = jetstream.MemoryStorage
	}
	stream, err := c.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: c.stream(), Subjects: []string{c.tickets()}, Retention: jetstream.WorkQueuePolicy, Storage: storage,
		// A full queue must refuse a ticket, and not drop an older one in silence.
		MaxBytes: c.limits.maxBytes(nil), Discard: jetstream.DiscardNew,
	})
	if err != nil {
		return err
	}
	if _, err = c.consumer(ctx); errors.Is(err, jetstream.ErrConsumerNotFound) {
		err = c.limits.addConsumer(ctx, stream)
	}
	if err != nil {
		return err
	}
	config := jetstream.ObjectStoreConfig{Bucket: c.stream(), Storage: storage, MaxBytes: c.limits.maxBytes(c.contents)}
	objects, err := c.js.CreateObjectStore(ctx, config)
	if errors.Is(err, jetstream.ErrBucketExists) {
		objects, err = c.js.UpdateObjectStore(ctx, config) // Its size was that of other contents.
	}
	if err != nil {
		return err
	}
	return c.upload(ctx, objects)
}

// upload puts the objects that the store lacks.
func (c *Coordinator) upload(ctx context.Context, objects jetstream.ObjectStore) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(piecesAtOnce)
	for hash, content := range c.contents {
		group.Go(func() error {
			// The question waits behind the other uploads.
			ctx, cancel := c.transferring(ctx)
			defer cancel()
			_, err := objects.GetInfo(ctx, hash)
			if errors.Is(err, jetstream.ErrObjectNotFound) {
				err = c.put(ctx, objects, hash, content)
			}
			return err
		})
	}
	return group.Wait()
}

// unpublished is told of a ticket that did not reach the queue.
func (c *Coordinator) unpublished(_ jetstream.JetStream, m *nats.Msg, err error) {
	if _, refused := errors.AsType[*jetstream.APIError](err); refused {
		c.fail(explain(c.Address, err))
	} else if errors.Is(err, jetstream.ErrNoStreamResponse) && !c.redeclaring.Swap(true) {
		go func() {
			defer c.redeclaring.Store(false)
			if c.lost(m.Data) {
				c.restore()
			}
		}()
	}
}

// Connected reports whether the server is there.
func (c *Coordinator) Connected() bool { return c.conn.IsConnected() }

// restore follows a restart of the server, which may have lost all that it held.
func (c *Coordinator) restore() {
	visit := c.conn.Stats().Reconnects
	err := c.vet()
	if err == nil {
		// A queue that has lost only its end would use those numbers again.
		_ = c.js.DeleteStream(context.Background(), c.stream())
		err = c.declare(context.Background())
	}
	if err == nil {
		c.reissue()
	} else if c.conn.IsConnected() && c.conn.Stats().Reconnects == visit {
		c.fail(explain(c.Address, err))
	}
}

// Offer makes a problem the one that workers get. The evaluator home, on this machine, has described it.
func (c *Coordinator) Offer(ctx context.Context, use string, setup core.Setup, home core.Evaluator, d *core.Description) (files int, size uint64, err error) {
	p, contents, err := pack(use, setup, d, c.access)
	if err != nil {
		return 0, 0, err
	}
	for content := range maps.Values(contents) {
		size += uint64(len(content))
	}
	if links := p.unfollowed; links != nil {
		c.log.Warn(fmt.Sprintf("workers do not get what is behind %s, such as %s; if trials need one, name it in inputs",
			english.Plural(len(links), "link", ""), links[0]))
	}
	contents, p.Pieces = cut(contents)
	manifest, err := cbor.Marshal(p)
	if err != nil {
		return 0, 0, err
	}
	c.declaring.Lock()
	earlier := c.contents
	c.contents, contents[hashOf(manifest)] = contents, manifest
	c.declaring.Unlock()
	if objects, err := c.objects(ctx); err == nil {
		for hash := range earlier {
			if _, still := contents[hash]; !still {
				_ = objects.Delete(ctx, hash) // At worst it stays until the run ends.
			}
		}
	}
	c.turnTo(hashOf(manifest), newJudge(home, setup.Needs, d.Timed))
	// If the server is away, restore will do it.
	if err := c.declare(ctx); err != nil && c.conn.IsConnected() {
		return 0, 0, c.explain(err)
	}
	return len(p.Files), size, nil
}

// Work makes this process a worker too, until ctx ends. If that one fails, so does the run.
func (c *Coordinator) Work(ctx context.Context, w Worker) {
	l, err := c.access.connect(c.urls, c.options...)
	if err == nil {
		defer l.conn.Close()
		err = w.serve(ctx, l)
	}
	if err != nil && ctx.Err() == nil {
		c.fail(fmt.Errorf("this machine cannot work from a copy of the problem's files, and so no other could: %w", err))
	}
}

// Close sends the workers home, and leaves nothing on the server.
func (c *Coordinator) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// A server that is away has the rest cleared by the next run.
	if c.conn.Publish(c.over(), nil) == nil {
		c.clear(ctx)
	}
	c.conn.Close()
	if c.stopServer != nil {
		c.stopServer()
	}
}
