// Package audit compares a winner's object with its baseline's, for tests and benchmarks. It
// reads only objdump's listing and the file of -fstack-usage, and shares no code with the
// guards that it is there to judge. It knows x86-64 and ARM.
package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Compare returns each way in which a winner has less than its baseline.
func Compare(baseline, winner *Object) (faults []string) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	for _, name := range slices.Sorted(maps.Keys(baseline.functions)) {
		before, after := baseline.functions[name], winner.functions[name]
		if after == nil {
			after = &function{}
		}
		for symbol, count := range before.references {
			lost := after.references[symbol] < count
			if strings.HasSuffix(symbol, "_chk") && lost || symbol == "__stack_chk_fail" && after.references[symbol] == 0 {
				fault("hardening: %s has lost %s", name, symbol)
			}
		}
		if before.global && before.landingPad && !after.landingPad {
			fault("hardening: %s has lost its landing pad", name)
		}
		if before.isPlaced() && after.section != before.section {
			fault("placement: %s has left %s", name, before.section)
		}
		if was, is := baseline.Depth(name), winner.Depth(name); before.global && is > was+max(32, was/10) {
			fault("stack: %s grows from %d to %d", name, was, is)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(winner.functions)) {
		before, after := baseline.functions[name], winner.functions[name]
		if before == nil {
			before = &function{}
		}
		if winner.isRecursive(name) && (!baseline.isRecursive(name) || after.frame > before.frame) {
			fault("stack: the recursive %s grows from %d to %d", name, before.frame, after.frame)
		}
		if after.calls[name] > before.calls[name] {
			fault("stack: %s calls itself in %d places, not %d", name, after.calls[name], before.calls[name])
		}
		for symbol := range after.references {
			inside := winner.functions[symbol] != nil && winner.functions[symbol].section == after.section
			if after.isPlaced() && !inside && before.references[symbol] == 0 {
				fault("placement: %s now refers to %s", name, symbol)
			}
		}
	}
	return faults
}

func (f *function) isPlaced() bool { return f.section != "" && !strings.HasPrefix(f.section, ".text") }

// Depth returns the most stack that a function uses with its callees in the object. A chain
// ends where it would come round again.
func (o *Object) Depth(name string) int {
	return o.depth(name, map[string]bool{}, map[string]int{})
}

func (o *Object) depth(name string, onChain map[string]bool, known map[string]int) int {
	f := o.functions[name]
	if depth, done := known[name]; done || f == nil || onChain[name] {
		return depth
	}
	onChain[name] = true
	own := f.frame + o.returnAddress
	most := own
	for callee := range f.calls {
		most = max(most, own+o.depth(callee, onChain, known))
	}
	for callee := range f.jumps {
		most = max(most, o.depth(callee, onChain, known))
	}
	onChain[name], known[name] = false, most
	return most
}

// isRecursive reports whether a function makes a call, and not a jump, that can lead back to it.
func (o *Object) isRecursive(name string) bool {
	if o.functions[name] == nil {
		return false
	}
	seen := map[string]bool{}
	for queue := slices.Collect(maps.Keys(o.functions[name].calls)); len(queue) > 0; queue = queue[1:] {
		if f := o.functions[queue[0]]; f != nil && !seen[queue[0]] {
			seen[queue[0]] = true
			queue = slices.AppendSeq(slices.AppendSeq(queue, maps.Keys(f.calls)), maps.Keys(f.jumps))
		}
	}
	return seen[name]
}
