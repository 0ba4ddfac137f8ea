package phases

import "slices"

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

// InlineAsBaselineName names the phase that inlines the functions of which the baseline leaves no
// copy. The search then has the baseline's functions, each with code that no pass has shaped yet.
const InlineAsBaselineName = "inline-as-baseline"

// InlineAsBaseline returns that phase. It takes those functions, and leaves out any that an earlier
// phase has decided on.
func InlineAsBaseline(functions []string, earlier []*Phase) *Phase {
	var flags []string
	for _, name := range functions {
		if !slices.ContainsFunc(earlier, func(p *Phase) bool { return p.Part == name }) {
			flags = append(flags, "-force-attribute="+name+":alwaysinline")
		}
	}
	return newPhase(InlineAsBaselineName, "forceattrs,always-inline,globaldce", flags, true)
}
