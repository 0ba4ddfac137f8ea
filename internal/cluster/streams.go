package cluster

import (
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// streams are what a run keeps on the server: the queue of tickets, and the object store.
type streams struct {
	conn    *connection
	storage jetstream.StorageType
	limits  accountLimits

	mu sync.Mutex
	// contents has the offered problem's objects, by hash, for a server that has lost them.
	contents map[string][]byte
}

// remove takes both off the server. Mostly they do not exist.
func (s *streams) remove(ctx context.Context) {
	s.removeQueue(ctx)
	_ = s.conn.js.DeleteObjectStore(ctx, s.conn.name.stream())
}

func (s *streams) removeQueue(ctx context.Context) {
	_ = s.conn.js.DeleteStream(ctx, s.conn.name.stream())
}

// setContents sets the objects that declare uploads, and deletes those that are no longer among them.
func (s *streams) setContents(ctx context.Context, contents map[string][]byte) {
	s.mu.Lock()
	earlier := s.contents
	s.contents = contents
	s.mu.Unlock()
	objects, err := s.conn.objects(ctx)
	if err != nil {
		return
	}
	for hash := range earlier {
		if _, still := contents[hash]; !still {
			_ = objects.Delete(ctx, hash) // At worst it stays until the run ends.
		}
	}
}

// declare gives the server the queue and the objects that it lacks.
func (s *streams) declare(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.declareQueue(ctx); err != nil {
		return err
	}
	config := jetstream.ObjectStoreConfig{
		Bucket:   s.conn.name.stream(),
		Storage:  s.storage,
		MaxBytes: s.limits.maxBytes(s.contents),
	}
	objects, err := s.conn.js.CreateObjectStore(ctx, config)
	if errors.Is(err, jetstream.ErrBucketExists) {
		objects, err = s.conn.js.UpdateObjectStore(ctx, config) // Its size was that of other contents.
	}
	if err != nil {
		return err
	}
	return s.upload(ctx, objects)
}

func (s *streams) declareQueue(ctx context.Context) error {
	stream, err := s.conn.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      s.conn.name.stream(),
		Subjects:  []string{s.conn.name.subject(topicTickets)},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   s.storage,
		MaxBytes:  s.limits.maxBytes(nil),
		// A full queue must refuse a ticket, and not drop an older one in silence.
		Discard: jetstream.DiscardNew,
	})
	if err != nil {
		return err
	}
	_, err = s.conn.consumer(ctx)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return s.limits.addConsumer(ctx, stream)
	}
	return err
}

// upload puts the objects that the store lacks.
func (s *streams) upload(ctx context.Context, objects jetstream.ObjectStore) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(piecesAtOnce)
	for hash, content := range s.contents {
		group.Go(func() error {
			// The question waits behind the other uploads.
			ctx, cancel := s.conn.transferContext(ctx)
			defer cancel()
			_, err := objects.GetInfo(ctx, hash)
			if errors.Is(err, jetstream.ErrObjectNotFound) {
				return s.conn.put(ctx, objects, hash, content)
			}
			return err
		})
	}
	return group.Wait()
}
