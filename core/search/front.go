package search

import (
	"cmp"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A front keeps the points that no other beats in both of two metrics, in the order of the first.
type front struct {
	// metrics are empty if no front is wanted.
	metrics   [2]string
	tradeoffs *[]Tradeoff
}

// add ignores a point that lacks one of the metrics.
func (f *front) add(metrics eval.Metrics, p *space.Point) {
	first, second := f.metrics[0], f.metrics[1]
	_, hasFirst := metrics[first]
	_, hasSecond := metrics[second]
	if first == "" || !hasFirst || !hasSecond {
		return
	}
	isNoWorse := func(a, b eval.Metrics) bool { return a[first] <= b[first] && a[second] <= b[second] }
	kept := *f.tradeoffs
	if slices.ContainsFunc(kept, func(t Tradeoff) bool { return isNoWorse(t.Metrics, metrics) }) {
		return
	}
	kept = slices.DeleteFunc(kept, func(t Tradeoff) bool { return isNoWorse(metrics, t.Metrics) })
	kept = append(kept, Tradeoff{eval.Metrics{first: metrics[first], second: metrics[second]}, p})
	slices.SortFunc(kept, func(a, b Tradeoff) int { return cmp.Compare(a.Metrics[first], b.Metrics[first]) })
	*f.tradeoffs = kept
}
