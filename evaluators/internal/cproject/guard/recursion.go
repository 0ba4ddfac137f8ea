package guard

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
		if f.Frame > before.Frame && (!b.BoundsTurns || candidate.directCycles[f.Name] != 0) {
			found = append(found, violation(f.Name,
				"the frame of %s, which is recursive, grows from %d to %d bytes", f.Name, before.Frame, f.Frame))
		}
		for _, call := range candidate.calls[f.Name] {
			if !candidate.cycles.include(f.Name, call.Callee) {
				continue
			}
			if b.holdsMoreAt(before, f, candidate.byName[call.Callee], call.Callee) {
				found = append(found, violation(f.Name,
					"%s recurses through a call of %s that the baseline does not make", f.Name, call.Callee))
			}
		}
	}
	return found
}

// holdsMoreAt reports whether a function may hold more stack at a call of a callee than it did before.
// The callee's code is nil if it is another object's.
func (b *Baseline) holdsMoreAt(before, after, code *Function, callee string) bool {
	callsBefore, jumpsBefore := b.sitesOf(before, callee)
	callsAfter, _ := b.sitesOf(after, callee)
	if callsBefore+jumpsBefore == 0 {
		return true
	}
	// One more call is only a copy of another, unless the baseline has made a jump of it, or a loop.
	mayBeLoop := code != nil && code.callsOf(after.Name) > 0
	return callsAfter > callsBefore && (jumpsBefore > 0 || mayBeLoop)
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
