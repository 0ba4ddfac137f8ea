package cluster

// This file moves content through the object store.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A file travels in pieces, a few at a time. The server sends an object as fast as it can,
	// so on a slow link a large one would hold up every answer and ping behind it.
	pieceSize    = 1 << 20
	piecesAtOnce = 4
	// transferTimeout is for one object. Without a deadline, nats.go allows five seconds.
	transferTimeout = 5 * time.Minute
	// maxChunk is nats.go's own size for an object's messages.
	maxChunk = 128 << 10
	// headerRoom is what a message needs beside its data.
	headerRoom = 1024
)

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// splitIntoPieces returns the pieces of some contents by their hashes, and the hashes of each content's
// pieces in order.
func splitIntoPieces(contents map[string][]byte) (pieces map[string][]byte, order map[string][]string) {
	pieces = map[string][]byte{}
	order = map[string][]string{}
	for hash, content := range contents {
		for piece := range slices.Chunk(content, pieceSize) {
			name := hashOf(piece)
			pieces[name] = piece
			order[hash] = append(order[hash], name)
		}
	}
	return pieces, order
}

func (c *connection) objects(ctx context.Context) (jetstream.ObjectStore, error) {
	return c.js.ObjectStore(ctx, c.name.stream())
}

// transferContext returns the context for moving one object. It ends if the connection
// is lost, since what was under way is then lost too.
func (c *connection) transferContext(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	lost := c.nats.StatusChanged(nats.RECONNECTING, nats.CLOSED)
	go func() {
		defer c.nats.RemoveStatusListener(lost)
		select {
		case <-lost:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

func (c *connection) get(ctx context.Context, objects jetstream.ObjectStore, hash string) ([]byte, error) {
	ctx, cancel := c.transferContext(ctx)
	defer cancel()
	object, err := objects.Get(ctx, hash)
	if err != nil {
		return nil, err
	}
	return readObject(ctx, object, hash)
}

// readObject returns as soon as ctx ends. An object's Read heeds only the deadline, and holds a
// lock that Close needs, so it is left to end by itself.
func readObject(ctx context.Context, object jetstream.ObjectResult, hash string) ([]byte, error) {
	var content bytes.Buffer
	done := make(chan error, 1)
	go func() {
		defer object.Close()
		_, err := content.ReadFrom(object)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err == nil && hashOf(content.Bytes()) != hash {
			return nil, fmt.Errorf("the object %.12s does not have the content that it is named for", hash)
		}
		return content.Bytes(), err
	}
}

func (c *connection) put(ctx context.Context, objects jetstream.ObjectStore, hash string, content []byte) error {
	ctx, cancel := c.transferContext(ctx)
	defer cancel()
	chunk := min(maxChunk, c.nats.MaxPayload()-headerRoom)
	if chunk < headerRoom {
		return fmt.Errorf("its max_payload of %d bytes is too small; raise it to 4 KB or more", c.nats.MaxPayload())
	}
	meta := jetstream.ObjectMeta{Name: hash, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(chunk)}}
	_, err := objects.Put(ctx, meta, bytes.NewReader(content))
	return err
}
