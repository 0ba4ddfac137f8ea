package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkTurns lets one turn of any cycle of calls take at most slackPercent more stack, so that a recursion
// of any depth grows by no more than a plain chain may. In an image, a call through a pointer puts
// most functions on some cycle, and hardly any candidate would keep each of those frames.
func (b *Baseline) checkTurns(candidate *graph) (found []Violation) {
	if !b.BoundsTurns {
		return nil
	}
	// A function that has been blamed counts as unchanged, so that the next cycle shows.
	blamed := map[string]bool{}
	for {
		cycle := findPositiveCycle(b.excessEdges(candidate, blamed))
		grown := slices.DeleteFunc(slices.Clone(cycle), func(name string) bool {
			return blamed[name] || b.growth(candidate, name) <= 0
		})
		if len(grown) == 0 {
			return found
		}
		for _, name := range grown {
			blamed[name] = true
		}
		message := fmt.Sprintf("a recursion through %s could take over %d%% more stack for each turn",
			strings.Join(grown, " and "), slackPercent)
		found = append(found, Violation{message, grown})
	}
}

// growth is that of a function's frame. It is 0 for one that the baseline or the candidate lacks.
func (b *Baseline) growth(candidate *graph, name string) int64 {
	before, after := b.graph.byName[name], candidate.byName[name]
	if before == nil || after == nil {
		return 0
	}
	return after.Frame - before.Frame
}

// An edge is a call, with the hundredths of a byte that its caller holds there beyond what it may.
type edge struct {
	from, to string
	excess   int64
}

// excessEdges returns the calls on the candidate's cycles.
func (b *Baseline) excessEdges(candidate *graph, blamed map[string]bool) (edges []edge) {
	for _, from := range slices.Sorted(maps.Keys(b.Reentries)) {
		for _, to := range b.Reentries[from] {
			if candidate.byName[from] == nil && candidate.cycles.include(from, to) {
				edges = append(edges, edge{from, to, 0})
			}
		}
	}
	for _, f := range candidate.functions {
		before := b.graph.byName[f.Name]
		growth := b.growth(candidate, f.Name)
		if blamed[f.Name] {
			growth = 0
		}
		for _, call := range candidate.calls[f.Name] {
			if before == nil || !candidate.cycles.include(f.Name, call.Callee) {
				continue
			}
			excess := 100*growth - slackPercent*(before.Frame+b.ReturnAddress)
			if _, jumps := b.sitesOf(before, call.Callee); jumps > 0 {
				// The baseline may hold nothing here, and so there is nothing to gain.
				excess = 100 * max(0, growth)
			}
			edges = append(edges, edge{f.Name, call.Callee, excess})
		}
	}
	return edges
}

// findPositiveCycle returns the nodes of a cycle whose excess is above 0, or nil. It is the algorithm of
// Bellman and Ford, which has found one as soon as the predecessors form a cycle.
func findPositiveCycle(edges []edge) []string {
	longest := map[string]int64{}
	previous := map[string]string{}
	for {
		last := ""
		for _, e := range edges {
			if longest[e.from]+e.excess > longest[e.to] {
				longest[e.to] = longest[e.from] + e.excess
				previous[e.to] = e.from
				last = e.to
			}
		}
		if last == "" {
			return nil
		}
		var path []string
		for node := last; node != ""; node = previous[node] {
			if i := slices.Index(path, node); i >= 0 {
				return path[i:]
			}
			path = append(path, node)
		}
	}
}
