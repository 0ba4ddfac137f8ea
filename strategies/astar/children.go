package astar

import (
	"iter"
	"slices"

	"github.com/attune/attune/core"
)

// diverseChildren yields a node's children that are not pruned, so that the first few
// say as much as they can about the rest. A level with more than width children
// is decided one parameter at a time.
func diverseChildren(run core.Run, node core.Point, width int) iter.Seq[core.Point] {
	return func(yield func(core.Point) bool) {
		space := run.Space()
		var children []core.Point
		for child := range space.Children(node) {
			children = append(children, child)
			if len(children) > width && !space.IsPoint(node) {
				bisect(run, node, yield)
				return
			}
		}
		run.Rand().Shuffle(len(children), func(i, j int) { children[i], children[j] = children[j], children[i] })
		for _, child := range children {
			if !run.Pruned(child) && !yield(child) {
				return
			}
		}
	}
}

// bisect yields the values of the next parameter from coarse to fine.
func bisect(run core.Run, node core.Point, yield func(core.Point) bool) {
	grid := run.Space().Grid
	prefix := grid.Indices(node)
	param := run.Space().Params[len(prefix)]
	for spans := [][2]int{{0, param.Len() - 1}}; len(spans) > 0; spans = spans[1:] {
		low, hasLow := grid.Seek(prefix, spans[0][0], 1)
		high, _ := grid.Seek(prefix, spans[0][1], -1)
		if !hasLow || low > spans[0][1] {
			continue
		}
		// Off the middle, or the first few would all be multiples of one stride.
		want := low + (high-low)/4 + run.Rand().IntN((high-low)/2+1)
		if param.Log {
			share := 0.25 + run.Rand().Float64()/2
			want = min(max(param.IndexAt(param.Place(low)*(1-share)+param.Place(high)*share), low), high)
		}
		i, _ := grid.Seek(prefix, want, 1)
		child := grid.Point(append(slices.Clip(prefix), i))
		spans = append(spans, [2]int{low, i - 1})
		pruned := run.Pruned(child)
		if !pruned || !param.Ordered() {
			spans = append(spans, [2]int{i + 1, high})
		}
		if !pruned && !yield(child) {
			return
		}
	}
}
