package cluster

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// reconnectWait is the pause between tries to reach a server, and connectTimeout the limit on one.
	reconnectWait  = 250 * time.Millisecond
	connectTimeout = 10 * time.Second
	// A connection counts as lost when two pings in a row have no answer.
	pingInterval = 10 * time.Second
)

// A runName keeps the streams and subjects of the runs on one server apart.
type runName string

// stream names both the queue of tickets and the object store.
func (n runName) stream() string { return "attune-" + string(n) }

func (n runName) subject(topic string) string { return "attune." + string(n) + "." + topic }

// These are the topics of a run's subjects.
const (
	topicTickets = "tickets"
	topicReports = "reports"
	// topicTaken is answered by the coordinator that has the name.
	topicTaken = "taken"
	// topicOver tells the workers that the run has ended.
	topicOver = "over"
)

// A connection leads to a server, under a run's name.
type connection struct {
	name   runName
	nats   *nats.Conn
	js     jetstream.JetStream
	access Access
	// denied ends when the server refuses a subject. It says so apart from any request, which just gets no answer.
	denied context.Context

	authMu sync.Mutex
	// authChecked is the number of the connection, from 1, on which the server last refused anonymous clients.
	authChecked uint64
}

// connect adds the options that every connection has, before its own.
func connect(urls string, access Access, options ...nats.Option) (*connection, error) {
	denied, deny := context.WithCancelCause(context.Background())
	common := []nats.Option{
		nats.Name("attune"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.Timeout(connectTimeout),
		nats.PingInterval(pingInterval),
		// What was to be sent to a server that is gone is stale once it is back.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if isDenial(err) {
				deny(err)
			}
		}),
	}
	conn, err := nats.Connect(urls, append(common, options...)...)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn)
	return &connection{name: runName(access.Name), nats: conn, js: js, access: access, denied: denied}, err
}

// consumer returns the one that all workers pull from. It has a new name for each new queue,
// or a late acknowledgement from the last would remove the ticket that now has that number.
func (c *connection) consumer(ctx context.Context) (jetstream.Consumer, error) {
	stream, err := c.js.Stream(ctx, c.name.stream())
	if err != nil {
		return nil, err
	}
	var last string
	names := stream.ConsumerNames(ctx)
	for name := range names.Name() {
		last = name
	}
	if last == "" {
		return nil, cmp.Or[error](names.Err(), jetstream.ErrConsumerNotFound)
	}
	return stream.Consumer(ctx, last)
}
