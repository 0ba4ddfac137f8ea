package guard

// deepest is the target of the deepest chain of all.
const deepest = ""

// A depth is the most stack that a function and its callees hold at some target.
type depth struct {
	bytes int64
	// through is the next function on that chain, or "".
	through string
}

type depthKey struct {
	function string
	how      counting
}

// depthsFrom returns the depths from a function, by target: [deepest], each callee outside
// the object, and each recursive function. It leaves out the calls on a cycle.
func (g *graph) depthsFrom(function string, how counting) map[string]depth {
	if known := g.depths[depthKey{function, how}]; known != nil {
		return known
	}
	frame := g.byName[function].Frame + how.perCall
	depths := map[string]depth{deepest: {bytes: frame}}
	raise := func(target string, d depth) {
		if old, known := depths[target]; !known || d.bytes > old.bytes {
			depths[target] = d
		}
	}
	for _, call := range g.calls[function] {
		if g.directCycles.include(function, call.Callee) {
			continue
		}
		held := frame
		if call.Tail && how.freesTail {
			held = 0
		}
		isOwn := g.byName[call.Callee] != nil
		if !isOwn || g.directCycles[call.Callee] != 0 {
			raise(call.Callee, depth{bytes: held})
		}
		if isOwn {
			for target, below := range g.depthsFrom(call.Callee, how) {
				raise(target, depth{held + below.bytes, call.Callee})
			}
		}
	}
	g.depths[depthKey{function, how}] = depths
	return depths
}
