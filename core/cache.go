package core

import (
	"maps"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// An outcome is all that an evaluator says about a point.
type outcome struct {
	// build is empty if the build failed.
	build Build
	// building is how long the build took.
	building time.Duration
	measurement
}

func (o *outcome) metrics() Metrics {
	all := Metrics{}
	maps.Copy(all, o.build.Metrics)
	maps.Copy(all, o.Metrics)
	return all
}

// A measurement is the result of running code, or the failure to get that far.
type measurement struct {
	Metrics Metrics       `cbor:"1,keyasint,omitempty"`
	Failure *Failure      `cbor:"2,keyasint,omitempty"`
	Took    time.Duration `cbor:"3,keyasint,omitempty"`
}

// An ending is an outcome without its traces, which the graph holds.
type ending struct {
	Traced      bool          `cbor:"1,keyasint,omitempty"`
	Code        Hash          `cbor:"2,keyasint,omitzero"`
	Canonical   Hash          `cbor:"3,keyasint,omitzero"`
	Metrics     Metrics       `cbor:"4,keyasint,omitempty"`
	Parts       []Metrics     `cbor:"5,keyasint,omitempty"`
	Measurement measurement   `cbor:"6,keyasint"`
	Building    time.Duration `cbor:"7,keyasint,omitempty"`
}

// A record is what one trial taught the cache. The store keeps records in
// order, so its format includes theirs.
type record struct {
	Point  Hash   `cbor:"1,keyasint"`
	Leaf   Hash   `cbor:"2,keyasint"`
	Growth growth `cbor:"3,keyasint"`
	// Ending is absent if the leaf was known.
	Ending cbor.RawMessage `cbor:"4,keyasint,omitempty"`
}

// A cache holds what is known about one target.
type cache struct {
	// save is given each new record, in the order that load needs them.
	save func(record []byte) error

	mu       sync.Mutex
	graph    graph
	attempts map[Hash]Hash // point → leaf
	// endings stay encoded: as maps, the metrics of the parts take twenty times
	// the memory.
	endings    map[Hash]cbor.RawMessage
	identical  map[Hash]*flight // by code
	equivalent map[Hash]*flight // by canonical code
	// reserved holds the points that a worker is on, with a channel that it closes.
	reserved map[Hash]chan struct{}
}

// A flight is a measurement that is done, or that one worker is making.
type flight struct {
	done chan struct{}
	measurement
	err error
}

var landed = func() chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

func newCache(save func([]byte) error) *cache {
	return &cache{
		save:       save,
		graph:      newGraph(),
		attempts:   map[Hash]Hash{},
		endings:    map[Hash]cbor.RawMessage{},
		identical:  map[Hash]*flight{},
		equivalent: map[Hash]*flight{},
		reserved:   map[Hash]chan struct{}{},
	}
}

// load takes in a record from the store. Of a failure that may not last, it keeps only the
// states that were passed, so that the point is tried again.
func (c *cache) load(data []byte, isLasting func(*Failure) bool) error {
	var r record
	if err := lenient.Unmarshal(data, &r); err != nil {
		return err
	}
	if r.Ending == nil {
		c.apply(r)
		return nil
	}
	var end ending
	if err := lenient.Unmarshal(r.Ending, &end); err != nil {
		return err
	}
	if failure := end.Measurement.Failure; failure != nil && !isLasting(failure) {
		c.graph.grow(r.Growth)
		return nil
	}
	c.apply(r)
	c.index(end.Code, end.Canonical, &flight{done: landed, measurement: end.Measurement})
	return nil
}

func (c *cache) apply(r record) {
	c.graph.grow(r.Growth)
	c.attempts[r.Point] = r.Leaf
	if r.Ending != nil {
		c.endings[r.Leaf] = r.Ending
	}
}

func (c *cache) index(code, canonical Hash, f *flight) {
	if !code.IsZero() {
		c.identical[code] = f
	}
	if !canonical.IsZero() {
		c.equivalent[canonical] = f
	}
}

// reserve waits for any other search that is on the same point.
func (c *cache) reserve(key Hash) (release func()) {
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

// lookup answers from the tiers that need no build, or returns nil.
func (c *cache) lookup(p Point, key Hash, off tiers) (*outcome, tier, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	walked := c.graph.walk(p)
	at, attempted := c.attempts[key]
	if attempted = attempted && !off.has(tierAttempted); !attempted && (walked == nil || off.has(tierActive)) {
		return nil, 0, nil
	} else if !attempted {
		at = leaf(p, walked)
	}
	encoded, ok := c.endings[at]
	if !ok {
		return nil, 0, nil
	}
	var end ending
	if err := lenient.Unmarshal(encoded, &end); err != nil {
		return nil, 0, err
	}
	o := &outcome{building: end.Building, measurement: end.Measurement}
	if end.Traced {
		// Two runs that share a store can disagree about an unstable phase.
		if walked == nil || leaf(p, walked) != at {
			return nil, 0, nil
		}
		o.build = *walked
		for i, metrics := range end.Parts {
			o.build.Parts[i].Metrics = metrics
		}
	}
	o.build.Code, o.build.Canonical, o.build.Metrics = end.Code, end.Canonical, end.Metrics
	if attempted {
		return o, tierAttempted, nil
	}
	return o, tierActive, nil
}

// claim finds the measurement of a build. If the tier is tierMeasured there is
// none: the caller must make it and land the flight.
func (c *cache) claim(p Point, build *Build, off tiers) (*flight, tier) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f, ok := c.identical[build.Code]; ok {
		if _, ok := c.endings[leaf(p, build)]; ok && !off.has(tierActive) {
			return f, tierActive
		} else if !off.has(tierIdentical) {
			return f, tierIdentical
		}
	}
	f, ok := c.equivalent[build.Canonical]
	if ok && !off.has(tierEquivalent) {
		c.index(build.Code, Hash{}, f)
		return f, tierEquivalent
	}
	f = &flight{done: make(chan struct{})}
	c.index(build.Code, build.Canonical, f)
	return f, tierMeasured
}

// remember adds an outcome to the cache and the store. It turns the outcome
// into a failure if it contradicts an earlier one.
func (c *cache) remember(p Point, key Hash, o *outcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := record{Point: key}
	if len(o.build.Trace) > 0 {
		var unstable *Failure
		if r.Growth, unstable = c.graph.compare(p, &o.build); unstable != nil {
			*o = outcome{measurement: measurement{Failure: unstable}}
		}
	}
	r.Leaf = leaf(p, &o.build)
	if _, ok := c.endings[r.Leaf]; ok && c.attempts[key] == r.Leaf {
		return nil
	} else if !ok {
		end := ending{len(o.build.Trace) > 0, o.build.Code, o.build.Canonical, o.build.Metrics, nil, o.measurement, o.building}
		for _, part := range o.build.Parts {
			end.Parts = append(end.Parts, part.Metrics)
		}
		var err error
		if r.Ending, err = cbor.Marshal(end); err != nil {
			return err
		}
	}
	data, err := cbor.Marshal(r)
	if err != nil {
		return err
	}
	c.apply(r)
	return c.save(data)
}
