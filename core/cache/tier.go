package cache

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core/usage"
)

// A Tier is a way in which the cache saves work. Flags, reports and stores show it by its name.
type Tier string

// The tiers, in the order in which they are asked.
const (
	Attempted  Tier = "attempted"  // the same point
	Active     Tier = "active"     // the same active phases
	Identical  Tier = "identical"  // the same code
	Equivalent Tier = "equivalent" // the same code up to register names
	Inferred   Tier = "inferred"   // worked out by the evaluator from runs of other code
	// Measured stands for no tier: the evaluator did all the work.
	Measured Tier = "measured"
	// Sorting answers nothing itself. It lets Attempted know a point with independent phases in another order.
	Sorting Tier = "sorting"
)

// A TierInfo describes a tier that can answer a proposal.
type TierInfo struct {
	Tier Tier
	// Saves says, for a report, what the cache knew and which work that spared.
	Saves string
}

// AnsweringTiers lists the tiers in the order in which they are asked, with [Measured] last.
func AnsweringTiers() []TierInfo {
	return []TierInfo{
		{Attempted, "the same point: no build, no run"},
		{Active, "the same active phases: no run, and often no build"},
		{Identical, "the same code: no run"},
		{Equivalent, "the same code but for register names: no run"},
		{Inferred, "the same control flow: no run"},
		{Measured, "nothing"},
	}
}

// TierNames returns the names of the tiers that can be turned off, each by itself.
func TierNames() []string {
	var names []string
	for _, info := range AnsweringTiers() {
		if info.Tier != Measured {
			names = append(names, string(info.Tier))
		}
	}
	return append(names, string(Sorting))
}

// A TierSet holds tiers, such as those that are turned off.
type TierSet map[Tier]bool

// ParseTiers takes some of [TierNames].
func ParseTiers(names []string) (TierSet, error) {
	tiers := TierSet{}
	for _, name := range names {
		if !slices.Contains(TierNames(), name) {
			return nil, fmt.Errorf("the cache has no tier %q%s", name, usage.Suggest(name, TierNames()))
		}
		tiers[Tier(name)] = true
	}
	return tiers, nil
}
