package core

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core/usage"
)

// A tier is the first thing that answered a proposal.
type tier int

const (
	tierAttempted  tier = iota // the same point
	tierActive                 // the same active phases
	tierIdentical              // the same code
	tierEquivalent             // the same code up to register names
	tierInferred               // the evaluator's reckoning from runs of other code
	tierMeasured               // nothing: the evaluator did all the work
	// sorting lets the first tier know a point with independent phases in another order.
	sorting = tierMeasured
)

// Tiers returns the names of the parts of the cache that can be turned off, each by itself.
func Tiers() []string {
	return []string{"attempted", "active", "identical", "equivalent", "inferred", "sorting"}
}

func (t tier) String() string {
	if t == tierMeasured {
		return "measured"
	}
	return Tiers()[t]
}

// tiers is a set of them.
type tiers uint8

func (s tiers) has(t tier) bool { return s>>t&1 != 0 }

func tiersOf(names []string) (s tiers, err error) {
	for _, name := range names {
		i := slices.Index(Tiers(), name)
		if i < 0 {
			return 0, fmt.Errorf("the cache has no tier %q%s", name, usage.Suggest(name, Tiers()))
		}
		s |= 1 << i
	}
	return s, nil
}
