// Package cache remembers what an evaluator has said about the points of one target, so that no
// work is done twice. It is asked twice for a point: [Cache.Lookup] before the build, and
// [Cache.Measure] after it. [Cache.Remember] then adds the outcome.
//
// The cache changes time, never results.
package cache

import (
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// ErrDiffers ends a run that verifies its cache, and finds it wrong.
var ErrDiffers = errors.New("the cache and a fresh build differ")

// An Outcome is all that an evaluator says about a point.
type Outcome struct {
	// Build is empty if the build failed.
	Build     eval.Build
	BuildTime time.Duration
	Measurement
}

// AllMetrics returns those of the build and those of the measurement, in a new map.
func (o *Outcome) AllMetrics() eval.Metrics {
	all := eval.Metrics{}
	maps.Copy(all, o.Build.Metrics)
	maps.Copy(all, o.Metrics)
	return all
}

// A Measurement is the result of running code, or the failure to get that far.
type Measurement struct {
	Metrics eval.Metrics  `cbor:"1,keyasint,omitempty"`
	Failure *eval.Failure `cbor:"2,keyasint,omitempty"`
	Took    time.Duration `cbor:"3,keyasint,omitempty"`
}

// A Cache holds what is known about one target. It is safe for concurrent use.
//
// A point has a key, which is its hash. Its build ends in a leaf, which is the hash of its
// last states. Many points lead to one leaf, and the outcome is kept there.
type Cache struct {
	off  TierSet
	save func(record []byte) error

	mu        sync.Mutex
	graph     graph
	leafByKey map[space.Hash]space.Hash
	// leaves holds each leafOutcome encoded: as maps, the metrics of the parts
	// take twenty times the memory.
	leaves          map[space.Hash]cbor.RawMessage
	byCode          map[space.Hash]*future
	byCanonicalCode map[space.Hash]*future
	// reserved holds the keys that are being worked on, each with a channel that is closed afterwards.
	reserved map[space.Hash]chan struct{}
}

// New returns an empty cache that does not use the tiers that are off. If save is set, it is
// given each new record, in the order in which [Cache.Load] needs them.
func New(off TierSet, save func(record []byte) error) *Cache {
	return &Cache{
		off:             off,
		save:            save,
		graph:           newGraph(),
		leafByKey:       map[space.Hash]space.Hash{},
		leaves:          map[space.Hash]cbor.RawMessage{},
		byCode:          map[space.Hash]*future{},
		byCanonicalCode: map[space.Hash]*future{},
		reserved:        map[space.Hash]chan struct{}{},
	}
}

// IsOff reports whether a tier is turned off.
func (c *Cache) IsOff(tier Tier) bool { return c.off[tier] }

// Reserve waits for any other search that works on the same point, and keeps others waiting until release.
func (c *Cache) Reserve(key space.Hash) (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.reserved[key] != nil {
		other := c.reserved[key]
		c.mu.Unlock()
		<-other
		c.mu.Lock()
	}
	done := make(chan struct{})
	c.reserved[key] = done
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.reserved, key)
		close(done)
	}
}
