package astar

import (
	"container/heap"
	"math"
)

// A frontier holds the open nodes. The learnt h is the same for all nodes of a
// depth, and changes as the search goes, so each depth has a heap of its own.
type frontier struct {
	depths []depthHeap
	added  int
}

type depthHeap struct {
	entries []entry
	// gain sums, over so many expansions, what the step from this depth gained.
	gain       float64
	expansions int
}

type entry struct {
	*node
	order int
}

func (h *depthHeap) Len() int      { return len(h.entries) }
func (h *depthHeap) Swap(i, j int) { h.entries[i], h.entries[j] = h.entries[j], h.entries[i] }
func (h *depthHeap) Push(x any)    { h.entries = append(h.entries, x.(entry)) }

func (h *depthHeap) Less(i, j int) bool {
	a, b := h.entries[i], h.entries[j]
	return a.cost < b.cost || a.cost == b.cost && a.order < b.order
}

func (h *depthHeap) Pop() any {
	last := h.entries[len(h.entries)-1]
	h.entries = h.entries[:len(h.entries)-1]
	return last
}

func (f *frontier) at(depth int) *depthHeap {
	for len(f.depths) <= depth {
		f.depths = append(f.depths, depthHeap{})
	}
	return &f.depths[depth]
}

func (f *frontier) add(n *node, depth int) {
	f.added++
	heap.Push(f.at(depth), entry{n, f.added})
}

// learn notes the change from a node's cost to that of its best child.
func (f *frontier) learn(from, to int, change float64) {
	if math.IsInf(change, 0) || math.IsNaN(change) {
		return
	}
	for depth := from; depth < to; depth++ {
		f.at(depth).gain += min(0, change) / float64(to-from)
		f.at(depth).expansions++
	}
}

// take removes the node with the least g + h, the deeper of two equals. It
// returns nil if there is none.
func (f *frontier) take() *node {
	var (
		chosen   *depthHeap
		least, h float64
	)
	for depth := len(f.depths) - 1; depth >= 0; depth-- {
		d := &f.depths[depth]
		h += d.gain / float64(max(1, d.expansions))
		if d.Len() > 0 && (chosen == nil || d.entries[0].cost+h < least) {
			chosen = d
			least = d.entries[0].cost + h
		}
	}
	if chosen == nil {
		return nil
	}
	return heap.Pop(chosen).(entry).node
}
