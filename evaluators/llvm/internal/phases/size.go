package phases

// sizeExtras are the phases beyond clang's own that shrink some C.
//
// A search for size is drawn to wrong code, which is often small: given
// unify-loop-exits, which ignores switches, it "saved" 73% of a lexer. So the
// list holds only passes that production compilers run, and plain rewrites of
// the IR's form. It leaves out the experimental ones, such as newgvn, gvn-hoist,
// gvn-sink, iroutliner and attributor.
var sizeExtras = []string{
	"argpromotion",
	"inline -inline-threshold=20", "inline -inline-threshold=40", "inline -inline-threshold=80",

	"gvn<no-pre>", "gvn<no-load-pre>", "gvn<no-pre;no-load-pre>", "gvn<split-backedge-load-pre>",
	"sink", "mergereturn", "lower-switch", "break-crit-edges", "reg2mem", "consthoist", "callsite-splitting",
	"nary-reassociate", "slsr", "loop-simplify", "loop-reduce", "loop-rotate",
	"licm -disable-licm-promotion", "indvars -indvars-widen-indvars=false", "indvars -disable-lftr",
	"jump-threading -jump-threading-threshold=0", "jump-threading -jump-threading-threshold=12",
	"instcombine -instcombine-code-sinking=false", "slp-vectorizer -slp-threshold=-4",
	"simplifycfg<hoist-common-insts>", "simplifycfg<sink-common-insts>", "simplifycfg<no-keep-loops>",
	"simplifycfg<switch-to-lookup>", "simplifycfg<forward-switch-cond>", "simplifycfg<bonus-inst-threshold=4>",
	"simplifycfg<no-speculate-blocks;no-simplify-cond-branch;bonus-inst-threshold=0>",
	"simplifycfg<hoist-common-insts;sink-common-insts> " +
		"-phi-node-folding-threshold=0 -two-entry-phi-node-folding-threshold=0",
	"simplifycfg -phi-node-folding-threshold=8 -two-entry-phi-node-folding-threshold=16",
}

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
}
