package guard

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

// The stack may grow by the larger of these, from each entry point.
const (
	slackBytes   = 32
	slackPercent = 10
)

// checkRecursion lets no cycle of calls take more stack for each turn, and no new one arise.
func (b *Baseline) checkRecursion(candidate *graph) (found []Violation) {
	for _, f := range candidate.functions {
		if candidate.cycles[f.Name] == 0 {
			continue
		}
		before := b.graph.byName[f.Name]
		if before == nil || b.graph.cycles[f.Name] == 0 {
			found = append(found, violation(f.Name, "%s is part of a recursion, which it is not in the baseline", f.Name))
			continue
		}
		if f.Frame > before.Frame {
			found = append(found, violation(f.Name, "the frame of %s, which is recursive, grows from %d to %d bytes", f.Name, before.Frame, f.Frame))
		}
		for _, call := range candidate.calls[f.Name] {
			if !candidate.cycles.include(f.Name, call.Callee) {
				continue
			}
			callsBefore, jumpsBefore := b.sitesOf(before, call.Callee)
			callsAfter, _ := b.sitesOf(f, call.Callee)
			if callsBefore+jumpsBefore == 0 || callsAfter > callsBefore {
				found = append(found, violation(f.Name, "%s recurses through a call of %s that the baseline does not make", f.Name, call.Callee))
			}
		}
	}
	return found
}

// sitesOf counts a function's plain calls of another, and its tail calls.
func (b *Baseline) sitesOf(f *Function, callee string) (calls, jumps int) {
	for _, call := range f.Calls {
		switch {
		case b.resolve(call.Callee) != callee:
		case call.Tail:
			jumps++
		default:
			calls++
		}
	}
	return calls, jumps
}

// A counting is one way to add frames up. The rule must hold in each, because the IR does
// not show for certain which calls become jumps, and because users' own tools count in
// all of these ways.
type counting struct {
	// perCall is the bytes of a return address.
	perCall int64
	// freesTail says that a tail call frees its caller's frame.
	freesTail bool
}

func (b *Baseline) countings() []counting {
	all := []counting{{b.ReturnAddress, true}, {b.ReturnAddress, false}}
	if b.ReturnAddress > 0 {
		all = append(all, counting{})
	}
	return all
}

// checkDepth bounds the stack from each entry point: at its deepest, and also at each call
// that leaves the object, where frames of unknown size come on top.
func (b *Baseline) checkDepth(candidate *graph) (found []Violation) {
	entries := b.entries()
	for _, how := range b.countings() {
		for _, entry := range entries {
			if candidate.byName[entry] != nil {
				found = append(found, b.checkEntry(candidate, entry, how)...)
			}
		}
	}
	return found
}

// entries names the functions at which a chain of calls can begin. Depths leave out the
// calls on a cycle of direct calls, so a chain also begins at each recursive function.
func (b *Baseline) entries() (names []string) {
	for _, f := range b.Functions {
		_, taken := slices.BinarySearch(b.Pointers, f.Name)
		if taken || b.graph.directCycles[f.Name] != 0 || slices.Contains(b.Exported, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

func (b *Baseline) checkEntry(candidate *graph, entry string, how counting) (found []Violation) {
	before, after := b.graph.depthsFrom(entry, how), candidate.depthsFrom(entry, how)
	slack := max(slackBytes, before[deepest].bytes*slackPercent/100)
	var broken []string
	for target, now := range after {
		was, known := before[target]
		limit := was.bytes + slack
		isRecursive := candidate.directCycles[target] != 0
		if isRecursive {
			// The chains that begin at that function have had the slack.
			limit = was.bytes
		}
		// What lies beyond a pointer or a recursive call is not in the deepest chain.
		if known && now.bytes > limit || !known && (isRecursive || target == irtext.Indirect) {
			broken = append(broken, target)
		}
	}
	slices.Sort(broken)
	for _, target := range broken {
		message := fmt.Sprintf("the stack from %s grows from %d to %d bytes", entry, before[target].bytes, after[target].bytes)
		if _, known := before[target]; !known {
			message = fmt.Sprintf("%s calls %s, which it does not in the baseline", entry, target)
		} else if target != deepest {
			message += " at its call of " + target
		}
		found = append(found, Violation{message, b.blame(candidate, entry, target, how)})
	}
	return found
}

// blame returns the functions on the deepest chain whose frames have grown or are new. If
// there are none, it returns them all.
func (b *Baseline) blame(candidate *graph, entry, target string, how counting) []string {
	var chain, grown []string
	for name := entry; name != ""; name = candidate.depthsFrom(name, how)[target].through {
		chain = append(chain, name)
		before := b.graph.byName[name]
		if before == nil || candidate.byName[name].Frame > before.Frame {
			grown = append(grown, name)
		}
	}
	if grown == nil {
		return chain
	}
	return grown
}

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
