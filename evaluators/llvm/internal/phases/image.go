package phases

import (
	"maps"
	"slices"
)

// imageOptions are searched for a project's image, beside [sizeOptions]. Each turns off or bounds
// something that the code generator does for speed alone.
var imageOptions = []Option{
	{"disable-post-ra", []string{"true"}},
	{"enable-misched", []string{"false"}},
	{"split-spill-mode", []string{"size"}},
	{"tail-merge-size", []string{"1"}},
	{"disable-early-taildup", []string{"true"}},
	{"disable-phi-elim-edge-splitting", []string{"true"}},
	{"join-globalcopies", []string{"false", "true"}},
	{"join-splitedges", []string{"true"}},
	{"x86-br-merging-base-cost", []string{"-1"}},
}

// These values shrink most programs, and the second set does so on x86.
var (
	smallCode = map[string]string{
		"disable-block-placement":         "true",
		"disable-lsr":                     "true",
		"disable-machine-licm":            "true",
		"disable-phi-elim-edge-splitting": "true",
		"disable-post-ra":                 "true",
		"enable-shrink-wrap":              "false",
		"min-jump-table-entries":          "8",
		"split-spill-mode":                "size",
		"tail-merge-size":                 "1",
	}
	smallCodeOnX86 = map[string]string{
		"disable-machine-cse":      "true",
		"enable-misched":           "false",
		"join-globalcopies":        "false",
		"x86-br-merging-base-cost": "-1",
	}
)

const (
	cse          = "early-cse<memssa>"
	threading    = "jump-threading"
	ranges       = "correlated-propagation"
	hoistAndSink = "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>"
	lookUpTables = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;" +
		"no-keep-loops;hoist-common-insts;sink-common-insts>"
)

// imageTails follow [InlineAsBaseline]. Each is the one that gained most on the functions for which those
// before it were poor. docs/benchmarks.md says how they were found.
var imageTails = [][]string{
	{
		cse, "instcombine", threading, hoistAndSink, "gvn<no-pre>", "bdce", "dse", "instcombine", threading,
		lookUpTables, "instcombine", "simplifycfg",
	},
	{"memcpyopt", threading, ranges, "indvars", "loop-idiom", "sccp"},
	{threading, "bdce", hoistAndSink, "reassociate", cse, hoistAndSink},
	{
		cse, threading, "simplifycfg", "instcombine", "licm", cse, ranges, "indvars", "gvn", "bdce", "instcombine",
		threading,
	},
	{"memcpyopt", cse, ranges, threading, "instcombine", "indvars", "sccp"},
	{
		cse, "instsimplify", "instcombine", threading, ranges, hoistAndSink, "gvn", "memcpyopt", "gvn", threading,
		lookUpTables,
	},
	{
		"simplifycfg<hoist-common-insts>", "dse", "instcombine", "gvn<no-pre>", ranges, hoistAndSink, "reassociate",
		"loop-idiom", "gvn<no-pre>", "bdce", "instsimplify", "instcombine", threading, lookUpTables, "loop-deletion",
	},
	{"licm", cse, "memcpyopt", ranges, "constraint-elimination", "sccp"},
	{
		"loop-simplify", cse, "loop-rotate<no-header-duplication>", ranges, hoistAndSink, "loop-reduce", "bdce",
		threading, "separate-const-offset-from-gep", threading, "gvn", "instcombine", "simplifycfg",
	},
	{"simplifycfg", "gvn", threading, "reassociate", "instcombine", "sccp", cse},
	// This is the core of clang's own sequence, and so the likeliest to give the baseline's frame.
	{
		"simplifycfg<switch-range-to-icmp>", "instcombine", cse, threading, ranges, "simplifycfg<switch-range-to-icmp>",
		"instcombine", "reassociate", "licm", "loop-rotate<no-header-duplication>", "indvars", "loop-deletion", "gvn", "sccp",
		"bdce", "instcombine", threading, ranges, "adce", "memcpyopt", "dse", hoistAndSink, "instcombine", lookUpTables,
		"instcombine", "simplifycfg",
	},
}

// ImageTails returns the general sequences for one function of an image. Each ends by marking
// the tail calls, which the guards on recursion need.
func ImageTails() (tails [][]string) {
	for _, tail := range imageTails {
		tails = append(tails, slices.Concat(tail, []string{"tailcallelim"}))
	}
	return tails
}

// ImageExtras returns the extras for the sources of a project's image. Their starts begin alike,
// and so a search can take the best of their tails for each function.
func (r *Registry) ImageExtras(x86 bool) Extras {
	values := maps.Clone(smallCode)
	if x86 {
		maps.Copy(values, smallCodeOnX86)
	}
	extras := r.Extras(false, false)
	extras.Options = append(extras.Options, r.known(imageOptions)...)
	extras.Starts = nil
	for _, tail := range ImageTails() {
		sequence := append([]string{InlineAsBaselineName}, tail...)
		extras.Starts = append(extras.Starts, Start{sequence, values})
		extras.Phases = append(extras.Phases, sequence...)
	}
	return extras
}
