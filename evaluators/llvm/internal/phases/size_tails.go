package phases

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

const (
	cse          = "early-cse<memssa>"
	threading    = "jump-threading"
	ranges       = "correlated-propagation"
	rotate       = "loop-rotate<no-header-duplication>"
	hoistAndSink = "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>"
	lookUpTables = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;" +
		"no-keep-loops;hoist-common-insts;sink-common-insts>"
)

// clangTail is the core of clang's own sequence, and so the likeliest to give the baseline's frame.
var clangTail = []string{
	"simplifycfg<switch-range-to-icmp>", "instcombine", cse, threading, ranges,
	"simplifycfg<switch-range-to-icmp>", "instcombine", "reassociate", "licm", rotate, "indvars", "loop-deletion",
	"gvn", "sccp", "bdce", "instcombine", threading, ranges, "adce", "memcpyopt", "dse", hoistAndSink,
	"instcombine", lookUpTables, "instcombine", "simplifycfg",
}

// The tails follow [InlineAsBaseline]. Each is the one that gained most on the functions for which those
// before it were poor. docs/benchmarks.md says how they were found.

var tailsForX86 = [][]string{
	{hoistAndSink, cse, "simplifycfg<hoist-common-insts>", "instcombine", "memcpyopt", threading, "dse"},
	{threading, threading, cse, ranges},
	{threading, "bdce", hoistAndSink, "reassociate", cse, hoistAndSink},
	{cse, "instcombine", "gvn<no-pre>", threading, threading, "dse"},
	{ranges, "instcombine", "simplifycfg<switch-range-to-icmp>", ranges, "instcombine"},
	{cse, threading, hoistAndSink, "gvn<no-pre>", "dse", "instcombine"},
	{cse, ranges, "constraint-elimination", "simple-loop-unswitch", "sccp"},
	{threading, hoistAndSink, threading, cse, ranges},
	{
		threading, "instcombine", ranges, cse, "simplifycfg<switch-range-to-icmp>", ranges, "instcombine",
		"gvn<no-pre>",
	},
	{threading, "instcombine", "simplifycfg<switch-range-to-icmp>", ranges, threading, "dse"},
	{
		hoistAndSink, cse, "simplifycfg<hoist-common-insts>", "instcombine", "memcpyopt", threading, "gvn<no-pre>",
		"dse",
	},
}

var tailsForARM = [][]string{
	{threading, hoistAndSink, threading, cse, ranges},
	{"instcombine", "simplifycfg<hoist-common-insts>", threading, "instcombine", hoistAndSink},
	{hoistAndSink, "licm", cse, "memcpyopt", ranges, "constraint-elimination"},
	{"simplifycfg<hoist-common-insts>", "instcombine", threading, "gvn<no-pre>", "dse"},
	{
		cse, "instsimplify", "instcombine", threading, ranges, hoistAndSink, "gvn", "memcpyopt", "gvn", threading,
		lookUpTables,
	},
	{threading, "bdce", hoistAndSink, threading, "gvn<no-pre>", "dse"},
	{"memcpyopt", threading, ranges, "indvars", "loop-idiom", "dse", "instcombine"},
	{
		"simplifycfg<switch-range-to-icmp>", "instcombine", cse, threading, ranges,
		"simplifycfg<switch-range-to-icmp>", "instcombine", "reassociate", "licm", rotate, "dse", "indvars",
		"loop-deletion", "gvn", "sccp", "bdce", "instcombine", threading, ranges, "adce",
	},
	{"memcpyopt", cse, threading, "instcombine", "indvars"},
	{"memcpyopt", threading, ranges, "indvars", "loop-idiom"},
	{threading, "bdce", cse, hoistAndSink, cse, ranges, "gvn"},
}

var tailsForRISCV = [][]string{
	{
		threading, hoistAndSink, "simplifycfg<hoist-common-insts>", "gvn<no-pre>", threading, "instcombine", ranges,
		"dse", "instcombine", rotate,
	},
	{threading, "bdce", hoistAndSink, "reassociate", cse, hoistAndSink},
	{"licm", cse, ranges, "constraint-elimination", "sccp", "sink"},
	{cse, "instcombine", "gvn<no-pre>", threading, threading, "dse"},
	{
		threading, hoistAndSink, hoistAndSink, "loop-reduce", "bdce", threading, "separate-const-offset-from-gep",
		threading, "gvn", "instcombine", "simplifycfg",
	},
	{"memcpyopt", threading, ranges, "indvars", "loop-idiom", "sccp"},
	{hoistAndSink, "licm", cse, "memcpyopt", ranges, "constraint-elimination"},
	{
		threading, hoistAndSink, "simplifycfg<hoist-common-insts>", "gvn<no-pre>", "gvn<no-pre>", threading,
		threading, "dse",
	},
	{threading, hoistAndSink, "instcombine", threading, hoistAndSink, cse, ranges},
	{threading, threading, cse, ranges},
	{threading, hoistAndSink, threading, "instcombine", ranges, rotate},
}

// SizeTails returns the general sequences for one function on a machine. Each marks the tail
// calls, which the guards on recursion need.
func SizeTails(machine toolchain.Machine) (tails [][]string) {
	found, ending := tailsForARM, []string{"tailcallelim"}
	if strings.HasPrefix(machine.Triple, "riscv") {
		found = tailsForRISCV
	}
	if machine.IsX86() {
		found, ending = tailsForX86, []string{"tailcallelim", framePointer}
	}
	for _, tail := range found {
		tails = append(tails, slices.Concat(tail, ending))
	}
	// A frame pointer may enlarge a frame, so these two have none.
	tails = slices.Insert(tails, 1, slices.Concat(clangTail, ending[:1]))
	if machine.IsX86() {
		tails = slices.Insert(tails, 3, slices.Concat(found[0], ending[:1]))
	}
	return tails
}

// TailsAfterBaseline returns those to try first on code that has been through the baseline's passes. Further
// passes seldom shrink that, and to leave it as it is keeps the guards.
func TailsAfterBaseline(machine toolchain.Machine) [][]string {
	if machine.IsX86() {
		return [][]string{{"tailcallelim"}, {framePointer}, {noMinSize}}
	}
	return [][]string{{"tailcallelim"}}
}
