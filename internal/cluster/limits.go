package cluster

// This file fits a run's streams to the limits of a NATS account.

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxTickets is how many may be out at once, where the account allows it.
	maxTickets = 1 << 16
	// Where streams must state a size, the queue gets spareBytes. The objects get as
	// much beyond the files, for long messages.
	spareBytes = 8 << 20
	// objectOverhead covers the description that is stored with an object.
	objectOverhead = 1024
)

// The server's error codes that nats.go has no names for.
const (
	codeAccountResources jetstream.ErrorCode = 10002
	codeMaxConsumers     jetstream.ErrorCode = 10026
	codeMaxStreams       jetstream.ErrorCode = 10027
	codeStorageResources jetstream.ErrorCode = 10047
	codeStoreFailed      jetstream.ErrorCode = 10077
	codeMaxAckPending    jetstream.ErrorCode = 10121
	codeMaxStreamBytes   jetstream.ErrorCode = 10122
)

// limitAdvice names the limit that an error comes from, or returns nothing.
func limitAdvice(err error) string {
	switch codeOf(err) {
	case codeAccountResources, codeStorageResources:
		return "; raise the account's max_file or the server's max_file_store, or send fewer files"
	case codeStoreFailed, codeMaxStreamBytes:
		return "; raise the account's disk_max_stream_bytes or max_file, or send fewer files"
	case codeMaxStreams:
		return "; raise the account's max_streams: a run needs two"
	case codeMaxConsumers:
		return "; raise the account's max_consumers: a worker needs several to fetch files"
	}
	return ""
}

func codeOf(err error) jetstream.ErrorCode {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode
	}
	return 0
}

// accountLimits are those of an account, on streams that have one replica.
type accountLimits jetstream.AccountLimits

func limitsOf(info *jetstream.AccountInfo) accountLimits {
	if tier, ok := info.Tiers["R1"]; ok {
		return accountLimits(tier.Limits)
	}
	return accountLimits(info.Limits)
}

// maxBytes returns the size to state for a stream that holds some contents, or 0 if
// none is needed. The server reserves what is stated, so it asks for little.
func (l accountLimits) maxBytes(contents map[string][]byte) int64 {
	if !l.MaxBytesRequired {
		return 0
	}
	size := int64(spareBytes)
	if l.MaxStore > 0 {
		size = min(size, l.MaxStore/8)
	}
	for _, content := range contents {
		// Each of an object's messages has a header too.
		size += int64(len(content) + len(content)/16 + objectOverhead)
	}
	if l.StoreMaxStreamBytes > 0 {
		size = min(size, l.StoreMaxStreamBytes)
	}
	return size
}

// addConsumer makes the one that all workers pull from.
func (l accountLimits) addConsumer(ctx context.Context, stream jetstream.Stream) error {
	config := jetstream.ConsumerConfig{
		Durable:       rand.Text(),
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       ackWait,
		MaxWaiting:    maxTickets,
		MaxAckPending: maxTickets,
	}
	if l.MaxAckPending > 0 {
		config.MaxAckPending = min(maxTickets, l.MaxAckPending)
	}
	_, err := stream.CreateOrUpdateConsumer(ctx, config)
	if codeOf(err) == codeMaxAckPending {
		// The server has a limit too, which it does not tell. Its default is within that.
		config.MaxAckPending = 0
		_, err = stream.CreateOrUpdateConsumer(ctx, config)
	}
	return err
}
