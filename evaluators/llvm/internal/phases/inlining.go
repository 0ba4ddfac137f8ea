package phases

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
)

// Inlining returns the phases that decide for one function, against the
// inliner's estimate: one inlines its calls now, the other forbids that.
func Inlining(function string) (inline, noInline *Phase) {
	force := func(name, pipeline, add, remove string) *Phase {
		flags := []string{"-force-attribute=" + function + ":" + add, "-force-remove-attribute=" + function + ":" + remove}
		phase := newPhase(name+":"+function, pipeline, flags, true)
		phase.Part = function
		return phase
	}
	inline = force("inline", "forceattrs,always-inline", "alwaysinline", "noinline")
	noInline = force("noinline", "forceattrs", "noinline", "alwaysinline")
	return inline, noInline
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
	maxInlineDepth = 4
)

// Inlined is what the baseline of a source inlines.
type Inlined struct {
	// Functions names those of which it leaves no copy.
	Functions []string
	// Calls gives, for a function, the others that it inlines there.
	Calls map[string][]string
	// ByLinker says that the baseline is that of a link with LTO.
	ByLinker bool
}

// InlineAsBaseline returns that phase. It leaves out the functions that earlier phases have decided on.
func InlineAsBaseline(inlined Inlined, earlier []*Phase) *Phase {
	isDecided := func(function string) bool {
		return slices.ContainsFunc(earlier, func(p *Phase) bool { return p.Part == function })
	}
	var flags []string
	for _, name := range slices.DeleteFunc(slices.Clone(inlined.Functions), isDecided) {
		flags = append(flags, "-force-attribute="+name+":alwaysinline")
	}
	pipeline := inlineFunctions + "," + passConstants
	if inlined.ByLinker {
		pipeline += promoteArguments
	}
	phase := newPhase(InlineAsBaselineName, pipeline, flags, true)
	phase.calls = map[string][]string{}
	for caller, callees := range inlined.Calls {
		phase.calls[caller] = slices.DeleteFunc(slices.Clone(callees), isDecided)
	}
	phase.Hash = core.HashOf(phase.Hash.String(), fmt.Sprint(phase.calls))
	return phase
}

// Run applies the phase to a whole module, with some flags before its own.
func (p *Phase) Run(m *capi.Module, flags []string) error {
	if len(p.calls) == 0 {
		return m.Run(p.Pipeline, slices.Concat(flags, p.Flags))
	}
	// opt has no flag for one call, so this is done between its passes.
	err := m.Run(inlineFunctions, slices.Concat(flags, p.Flags))
	for depth := 0; err == nil && depth < maxInlineDepth && m.MarkForInlining(p.calls); depth++ {
		err = m.Run("always-inline", flags)
	}
	if err != nil {
		return err
	}
	return m.Run(strings.TrimPrefix(p.Pipeline, inlineFunctions+","), flags)
}
