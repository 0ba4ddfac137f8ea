package phases

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Decision says whether a function is inlined, against the inliner's estimate.
type Decision struct {
	Callee string
	// Caller is "" if the decision is for all calls.
	Caller string
	Inline bool
}

// Phase returns the one that inlines the calls now, or forbids that. Just before [InlineAsBaselineName]
// it does nothing itself, and has that phase decide so.
func (d Decision) Phase() *Phase {
	name, run := "noinline:"+d.Callee, Run{Pipeline: "forceattrs", Flags: forceAttribute(d.Callee, "noinline", "alwaysinline")}
	if d.Inline {
		name = "inline:" + d.Callee
		run = Run{Pipeline: "forceattrs,always-inline", Flags: forceAttribute(d.Callee, "alwaysinline", "noinline")}
	}
	var phase *Phase
	switch {
	case d.Caller == "":
		phase = newPhase(name, true, run)
	case d.Inline:
		phase = newPhase(name+"@"+d.Caller, true, Run{Pipeline: "always-inline", Calls: map[string][]string{d.Caller: {d.Callee}}})
	default:
		phase = newPhase(name+"@"+d.Caller, true)
	}
	phase.Decision = &d
	return phase
}

// Part returns the function that the decision is most about.
func (d Decision) Part() string { return cmp.Or(d.Caller, d.Callee) }

func forceAttribute(function, add, remove string) []string {
	return []string{"-force-attribute=" + function + ":" + add, "-force-remove-attribute=" + function + ":" + remove}
}

// ParseDecision reads the name of a decision's phase.
func ParseDecision(name string) (d Decision, ok bool) {
	kind, functions, _ := strings.Cut(name, ":")
	d.Callee, d.Caller, _ = strings.Cut(functions, "@")
	d.Inline = kind == "inline"
	return d, d.Callee != "" && (d.Inline || kind == "noinline")
}

// InlineAsBaselineName names the phase that inlines what the baseline does, and then passes constants
// between functions. The search so gets the baseline's functions and calls, on which the guards rely,
// with code that no pass has shaped yet. It leaves out instcombine and simplifycfg, because those take
// decisions that are better left to each function's own sequence.
const InlineAsBaselineName = "inline-as-baseline"

const (
	inlineFunctions = "inferattrs,function(lower-expect,sroa),forceattrs,always-inline"
	// Each round finds what the last has made possible: a result that nothing uses, a variable that is
	// constant, or a function that never returns.
	oneRound = "function(adce),ipsccp,deadargelim,cgscc(function-attrs),globalopt,"
	// Constants may turn a call through a pointer into one that can be inlined.
	passConstants = "globaldce,function(sroa,early-cse),ipsccp,globalopt,always-inline," +
		oneRound + oneRound + oneRound + "globaldce"
	// A linker's passes also pass values in the place of pointers to them, which a compile's do not.
	promoteArguments = ",cgscc(argpromotion),function(sroa)"
	// maxInlineDepth bounds the inlining of calls that inlining has brought in.
	maxInlineDepth = 3
)

// Inlined is what the baseline of a source inlines.
type Inlined struct {
	// Functions names those of which it leaves no copy.
	Functions []string
	// Calls gives, for a function, the others that it inlines there.
	Calls map[string][]string
	// ByLinker says that the baseline is that of a link with LTO.
	ByLinker bool
	// IsDone says that the code has been through the baseline's passes, so that only decisions are left to follow.
	IsDone bool `json:"-"`
}

// InlineAsBaseline returns that phase, with some decisions that overrule the baseline's. Of two about
// the same calls, the later counts.
func InlineAsBaseline(inlined Inlined, decisions []Decision) *Phase {
	first, last := Run{Pipeline: inlineFunctions}, Run{Pipeline: passConstants}
	switch {
	case inlined.IsDone:
		inlined = Inlined{}
		first.Pipeline, last.Pipeline = "forceattrs,always-inline", "globaldce"
	case inlined.ByLinker:
		last.Pipeline += promoteArguments
	}
	inlined = inlined.with(decisions)
	for _, name := range inlined.Functions {
		first.Flags = append(first.Flags, "-force-attribute="+name+":alwaysinline")
	}
	if len(inlined.Calls) == 0 {
		return newPhase(InlineAsBaselineName, true, first, last)
	}
	first.Calls = inlined.Calls
	deeper := slices.Repeat([]Run{{Pipeline: "always-inline", Calls: inlined.Calls, Optional: true}}, maxInlineDepth)
	return newPhase(InlineAsBaselineName, true, slices.Concat([]Run{first}, deeper, []Run{last})...)
}

func (i Inlined) with(decisions []Decision) Inlined {
	everywhere := map[string]bool{}
	for _, name := range i.Functions {
		everywhere[name] = true
	}
	// callers has, for a callee, the functions that it is inlined into.
	callers := map[string]map[string]bool{}
	decide := func(d Decision) {
		if callers[d.Callee] == nil {
			callers[d.Callee] = map[string]bool{}
		}
		callers[d.Callee][d.Caller] = d.Inline
	}
	for caller, callees := range i.Calls {
		for _, callee := range callees {
			decide(Decision{Callee: callee, Caller: caller, Inline: true})
		}
	}
	for _, d := range decisions {
		if d.Caller != "" {
			decide(d)
			continue
		}
		everywhere[d.Callee] = d.Inline
		delete(callers, d.Callee)
	}

	decided := Inlined{Functions: sortedTrue(everywhere), Calls: map[string][]string{}}
	for _, callee := range slices.Sorted(maps.Keys(callers)) {
		for _, caller := range sortedTrue(callers[callee]) {
			decided.Calls[caller] = append(decided.Calls[caller], callee)
		}
	}
	return decided
}

func sortedTrue(set map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(name string) bool { return !set[name] })
}
