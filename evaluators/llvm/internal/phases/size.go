package phases

import (
	"errors"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// sizeExtras are the phases beyond clang's own that shrink some C.
//
// A search for size is drawn to wrong code, which is often small: given
// unify-loop-exits, which ignores switches, it "saved" 73% of a lexer. So the
// list holds only passes that production compilers run, and plain rewrites of
// the IR's form. It leaves out the experimental ones, such as newgvn, gvn-hoist,
// gvn-sink, iroutliner and attributor.
var sizeExtras = []string{
	"argpromotion", "separate-const-offset-from-gep", noJumpTables,
	"inline -inline-threshold=20", "inline -inline-threshold=40", "inline -inline-threshold=80",

	"gvn<no-pre>", "gvn<no-load-pre>", "gvn<no-pre;no-load-pre>", "gvn<split-backedge-load-pre>",
	"sink", "mergereturn", "lower-switch", "break-crit-edges", "reg2mem", "consthoist", "callsite-splitting",
	"nary-reassociate", "slsr", "loop-simplify", "loop-reduce", "loop-rotate",
	"licm -disable-licm-promotion", "indvars -indvars-widen-indvars=false", "indvars -disable-lftr",
	"jump-threading -jump-threading-threshold=0", "jump-threading -jump-threading-threshold=12",
	"instcombine -instcombine-code-sinking=false", "slp-vectorizer -slp-threshold=-4",
	"slp-vectorizer", "aggressive-instcombine", "licm<no-allowspeculation>",
	"simplifycfg<hoist-common-insts>", "simplifycfg<sink-common-insts>", "simplifycfg<no-keep-loops>",
	"simplifycfg<switch-to-lookup>", "simplifycfg<forward-switch-cond>", "simplifycfg<bonus-inst-threshold=4>",
	"simplifycfg<no-speculate-blocks;no-simplify-cond-branch;bonus-inst-threshold=0>",
	"simplifycfg<hoist-common-insts;sink-common-insts> " +
		"-phi-node-folding-threshold=0 -two-entry-phi-node-folding-threshold=0",
	"simplifycfg -phi-node-folding-threshold=8 -two-entry-phi-node-folding-threshold=16",
}

// Each of sizeOptions turns off or bounds something that the code generator does for speed alone.
var sizeOptions = []Option{
	{"disable-machine-licm", []string{"true"}},
	{"disable-block-placement", []string{"true"}},
	{"enable-ext-tsp-block-placement", []string{"true"}},
	{"disable-lsr", []string{"true"}},
	{"disable-machine-sink", []string{"true"}},
	{"disable-machine-cse", []string{"true"}},
	{"enable-shrink-wrap", []string{"false"}},
	{"min-jump-table-entries", []string{"8", "16", "1000"}},
	{"greedy-reverse-local-assignment", []string{"true"}},
	{"sink-insts-to-avoid-spills", []string{"true"}},
	{"disable-post-ra", []string{"true"}},
	{"enable-misched", []string{"false"}},
	{"split-spill-mode", []string{"size"}},
	{"tail-merge-size", []string{"1"}},
	{"disable-early-taildup", []string{"true"}},
	{"disable-phi-elim-edge-splitting", []string{"true"}},
	{"join-globalcopies", []string{"false", "true"}},
	{"join-splitedges", []string{"true"}},
	{"optsize-jump-table-density", []string{"70"}},
	{"pre-RA-sched", []string{"source"}},
	{"combiner-global-alias-analysis", []string{"false"}},
	{"machine-sink-bfi", []string{"false"}},
	{"x86-br-merging-base-cost", []string{"-1"}},
	{"no-x86-call-frame-opt", []string{"true"}},
}

// outlinerOptions are for the machines on which LLVM outlines repeated code. It does not count the
// entry that an outlined function has in the unwind table.
var outlinerOptions = []Option{
	{"outliner-benefit-threshold", []string{"3", "9"}},
}

// CheckOption refuses a flag of the code generator that is known to give wrong code.
func CheckOption(flag string) error {
	if strings.HasPrefix(flag, "-machine-outliner-reruns=") {
		// On ARM, LLVM 19 then puts a call into an outlined function that has not saved its return address.
		return errors.New("machine-outliner-reruns is not safe: outlined code can lose its return address; tune again")
	}
	return nil
}

// IsForOutliner reports whether a flag of the code generator is one of those.
func IsForOutliner(flag string) bool { return strings.Contains(flag, "outliner") }

// smallCode returns the values of options that shrink most programs for a machine.
func smallCode(machine toolchain.Machine) map[string]string {
	values := map[string]string{
		"disable-block-placement":         "true",
		"disable-lsr":                     "true",
		"disable-machine-licm":            "true",
		"disable-phi-elim-edge-splitting": "true",
		"disable-post-ra":                 "true",
		"enable-shrink-wrap":              "false",
		"min-jump-table-entries":          "8",
		"optsize-jump-table-density":      "70",
		"split-spill-mode":                "size",
		"tail-merge-size":                 "1",
	}
	if machine.IsX86() {
		values["disable-machine-cse"] = "true"
		values["enable-misched"] = "false"
		values["join-globalcopies"] = "false"
		values["x86-br-merging-base-cost"] = "-1"
	} else {
		values["pre-RA-sched"] = "source"
		values["combiner-global-alias-analysis"] = "false"
	}
	return values
}

// SizeExtras returns those for size on a machine. Their starts begin alike, and so a search can take
// the best of their tails for each function.
func (r *Registry) SizeExtras(machine toolchain.Machine) Extras {
	extras := Extras{Phases: slices.Clone(sizeExtras), Options: sizeOptions}
	if machine.IsX86() {
		// Elsewhere a function without minsize is left out of the outliner's work, which its own size does not show.
		extras.Phases = append(extras.Phases, framePointer, noMinSize)
	} else {
		extras.Options = slices.Concat(sizeOptions, outlinerOptions)
	}
	for _, tail := range SizeTails(machine) {
		sequence := append([]string{InlineAsBaselineName}, tail...)
		extras.Starts = append(extras.Starts, Start{sequence, smallCode(machine)})
	}
	return r.complete(extras, machine)
}
