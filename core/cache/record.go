package cache

import (
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/space"
)

// A record is what one trial added to the cache. The store keeps records in
// order, so its format includes theirs.
type record struct {
	Key   space.Hash  `cbor:"1,keyasint"`
	Leaf  space.Hash  `cbor:"2,keyasint"`
	Graph graphUpdate `cbor:"3,keyasint"`
	// Outcome is a leafOutcome. It is absent if the leaf was known.
	Outcome cbor.RawMessage `cbor:"4,keyasint,omitempty"`
}

// A leafOutcome is an outcome without its traces, which the graph holds.
type leafOutcome struct {
	Traced      bool           `cbor:"1,keyasint,omitempty"`
	Code        space.Hash     `cbor:"2,keyasint,omitzero"`
	Canonical   space.Hash     `cbor:"3,keyasint,omitzero"`
	Metrics     eval.Metrics   `cbor:"4,keyasint,omitempty"`
	Parts       []eval.Metrics `cbor:"5,keyasint,omitempty"`
	Measurement Measurement    `cbor:"6,keyasint"`
	BuildTime   time.Duration  `cbor:"7,keyasint,omitempty"`
	// PartNames is for a build without traces.
	PartNames []string `cbor:"8,keyasint,omitempty"`
}

func leafOutcomeOf(o *Outcome) leafOutcome {
	kept := leafOutcome{
		Traced:      len(o.Build.Trace) > 0,
		Code:        o.Build.Code,
		Canonical:   o.Build.Canonical,
		Metrics:     o.Build.Metrics,
		Measurement: o.Measurement,
		BuildTime:   o.BuildTime,
	}
	for _, part := range o.Build.Parts {
		kept.Parts = append(kept.Parts, part.Metrics)
		if !kept.Traced {
			kept.PartNames = append(kept.PartNames, part.Name)
		}
	}
	return kept
}

// outcome puts the traces back, if there were any.
func (kept *leafOutcome) outcome(walked *eval.Build) *Outcome {
	o := &Outcome{BuildTime: kept.BuildTime, Measurement: kept.Measurement}
	if kept.Traced {
		o.Build = *walked
		for i, metrics := range kept.Parts {
			o.Build.Parts[i].Metrics = metrics
		}
	}
	for i, name := range kept.PartNames {
		o.Build.Parts = append(o.Build.Parts, eval.PartBuild{Name: name, Metrics: kept.Parts[i]})
	}
	o.Build.Code = kept.Code
	o.Build.Canonical = kept.Canonical
	o.Build.Metrics = kept.Metrics
	return o
}

// Remember adds an outcome to the cache, and saves its record. It turns the outcome
// into a failure if it contradicts an earlier one.
func (c *Cache) Remember(p space.Point, key space.Hash, o *Outcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := record{Key: key}
	if len(o.Build.Trace) > 0 {
		update, unstable := c.graph.diff(p, &o.Build)
		if unstable != nil {
			*o = Outcome{Measurement: Measurement{Failure: unstable}}
		}
		r.Graph = update
	}
	r.Leaf = leafOf(p, &o.Build)
	_, isLeafKnown := c.leaves[r.Leaf]
	if isLeafKnown && c.leafByKey[key] == r.Leaf {
		return nil
	}
	if !isLeafKnown {
		encoded, err := codec.Marshal(leafOutcomeOf(o))
		if err != nil {
			return err
		}
		r.Outcome = encoded
	}
	c.add(r)
	if c.save == nil {
		return nil
	}
	data, err := codec.Marshal(r)
	if err != nil {
		return err
	}
	return c.save(data)
}

// Load adds a saved record to a cache that is not yet in use. Of a failure that may not
// last, it keeps only the states that were passed, so that the point is tried again.
func (c *Cache) Load(data []byte, isLasting func(*eval.Failure) bool) error {
	var r record
	if err := codec.Unmarshal(data, &r); err != nil {
		return err
	}
	if r.Outcome == nil {
		c.add(r)
		return nil
	}
	var kept leafOutcome
	if err := codec.Unmarshal(r.Outcome, &kept); err != nil {
		return err
	}
	if failure := kept.Measurement.Failure; failure != nil && !isLasting(failure) {
		c.graph.apply(r.Graph)
		return nil
	}
	c.add(r)
	c.indexByCode(kept.Code, kept.Canonical, &future{done: alreadyDone, measurement: kept.Measurement})
	return nil
}

func (c *Cache) add(r record) {
	c.graph.apply(r.Graph)
	c.leafByKey[r.Key] = r.Leaf
	if r.Outcome != nil {
		c.leaves[r.Leaf] = r.Outcome
	}
}
