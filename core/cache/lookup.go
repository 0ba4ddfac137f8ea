package cache

import (
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/space"
)

// Lookup answers from the tiers that need no build. The outcome is nil if they have no answer.
func (c *Cache) Lookup(p space.Point, key space.Hash) (*Outcome, Tier, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	walked := c.graph.walk(p)
	leaf, tier := c.findLeaf(p, key, walked)
	encoded, known := c.leaves[leaf]
	if tier == Measured || !known {
		return nil, Measured, nil
	}
	var kept leafOutcome
	if err := codec.Unmarshal(encoded, &kept); err != nil {
		return nil, Measured, err
	}
	// Two runs that share a store can disagree about an unstable phase.
	if kept.Traced && (walked == nil || leafOf(p, walked) != leaf) {
		return nil, Measured, nil
	}
	return kept.outcome(walked), tier, nil
}

// findLeaf returns the leaf of a point and the tier that knows it, or else Measured.
// walked is the build that the graph foretells, or nil.
func (c *Cache) findLeaf(p space.Point, key space.Hash, walked *eval.Build) (space.Hash, Tier) {
	if leaf, ok := c.leafByKey[key]; ok && !c.off[Attempted] {
		return leaf, Attempted
	}
	if walked != nil && !c.off[Active] {
		return leafOf(p, walked), Active
	}
	return space.Hash{}, Measured
}
