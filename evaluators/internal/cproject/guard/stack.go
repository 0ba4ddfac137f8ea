package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// The stack may grow by the larger of these, from each entry point.
const (
	slackBytes   = 32
	slackPercent = 10
)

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
	before := b.graph.depthsFrom(entry, how)
	after := candidate.depthsFrom(entry, how)
	slack := StackLimit(before[deepest].bytes) - before[deepest].bytes
	var broken []string
	for target, now := range after {
		was, known := before[target]
		if slices.Contains(b.OutlinedCalls, target) {
			was = before[deepest] // Any function of the baseline may make that call.
		}
		limit := was.bytes + slack
		isRecursive := candidate.directCycles[target] != 0
		if isRecursive {
			// The chains that begin at that function have had the slack.
			limit = was.bytes
		}
		// What lies beyond a pointer or a recursive call is not in the deepest chain.
		if known && now.bytes > limit || !known && (isRecursive || symtab.IsIndirect(target)) {
			broken = append(broken, target)
		}
	}
	slices.Sort(broken)
	for _, target := range broken {
		message := fmt.Sprintf("the stack from %s grows from %d to %d bytes",
			entry, before[target].bytes, after[target].bytes)
		if _, known := before[target]; !known {
			message = fmt.Sprintf("%s calls %s, which it does not in the baseline", entry, target)
		} else if target != deepest {
			message += " at its call of " + target
		}
		found = append(found, Violation{message, b.blame(candidate, entry, target, how)})
	}
	return found
}

// blame returns the functions on the deepest chain that hold more there than they did. If there are none,
// it returns them all. A function that newly calls the target is at fault alone.
func (b *Baseline) blame(candidate *graph, entry, target string, how counting) []string {
	var chain, grown []string
	for name := entry; name != ""; {
		chain = append(chain, name)
		through := candidate.depthsFrom(name, how)[target].through
		before, after := b.graph.byName[name], candidate.byName[name]
		if before != nil && through == "" && target != deepest && before.callsOf(target) == 0 {
			return []string{name}
		}
		if before == nil || after.Frame > before.Frame || how.freesTail && b.losesJump(before, after, cmp.Or(through, target)) {
			grown = append(grown, name)
		}
		name = through
	}
	if grown == nil {
		return chain
	}
	return grown
}

// losesJump reports whether a function now calls another that it only jumped to.
func (b *Baseline) losesJump(before, after *Function, callee string) bool {
	callsBefore, jumpsBefore := b.sitesOf(before, callee)
	callsAfter, _ := b.sitesOf(after, callee)
	return callsBefore == 0 && jumpsBefore > 0 && callsAfter > 0
}
