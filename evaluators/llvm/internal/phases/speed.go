package phases

// speedExtras are the phases beyond clang's own that speed some C up. Like those for
// size, all are passes that some production compiler runs.
var speedExtras = []string{
	"inline -inline-threshold=600", "inline -inline-threshold=2000", "argpromotion",
	"gvn<no-pre>", "gvn<split-backedge-load-pre>", "sink", "nary-reassociate", "slsr", "separate-const-offset-from-gep",
	"loop-versioning-licm", "loop-distribute -enable-loop-distribute", "irce",
	"loop-unroll<O3> -unroll-threshold=1500", "loop-unroll<O3;partial;runtime> -unroll-partial-threshold=150",
	"loop-unroll<O3;partial;runtime> -unroll-count=2", "loop-unroll<O3;partial;runtime> -unroll-count=4",
	"loop-unroll-and-jam -allow-unroll-and-jam -unroll-runtime",
	"loop-vectorize -force-vector-interleave=1", "loop-vectorize -force-vector-interleave=4",
	"loop-vectorize -force-vector-width=4",
	"loop-vectorize -vectorizer-maximize-bandwidth", "slp-vectorizer -slp-threshold=-4",
	"loop-data-prefetch -prefetch-distance=300 -cache-line-size=64 -min-prefetch-stride=256",
	"jump-threading -jump-threading-threshold=24", "dfa-jump-threading",
	"simplifycfg -phi-node-folding-threshold=8 -two-entry-phi-node-folding-threshold=16",
	"simplifycfg -phi-node-folding-threshold=0 -two-entry-phi-node-folding-threshold=0",
}

var speedOptions = []Option{
	{"x86-experimental-pref-innermost-loop-alignment", []string{"5", "6"}},
	{"align-all-functions", []string{"6"}},
	{"align-all-nofallthru-blocks", []string{"4"}},
	{"x86-cmov-converter", []string{"false"}},
	{"x86-cmov-converter-force-all", []string{"true"}},
	{"enable-ext-tsp-block-placement", []string{"true"}},
	{"tail-dup-placement-threshold", []string{"0", "10"}},
	{"enable-misched", []string{"false"}},
	{"disable-lsr", []string{"true"}},
	{"disable-machine-licm", []string{"true"}},
	{"min-jump-table-entries", []string{"1000"}},
}

// armOptions matter on a small ARM, where a cycle is mostly an instruction.
var armOptions = []Option{
	{"lsr-preferred-addressing-mode", []string{"none", "preindexed", "postindexed"}},
	{"arm-global-merge", []string{"false", "true"}},
	{"arm-use-mulops", []string{"false"}},
	{"disable-machine-sink", []string{"true"}},
	{"ifcvt-limit", []string{"0"}},
}

// speedStarts are whole pipelines, each as one phase. The list of their passes is
// not as good: only within one run of opt does the inliner take turns with the rest.
func speedStarts() (starts []Start) {
	const o3 = "default<O3>"
	aligned := map[string]string{"x86-experimental-pref-innermost-loop-alignment": "6"}
	for _, sequence := range [][]string{
		{o3, o3},
		{o3 + " -inline-threshold=2000 -unroll-threshold=1000"},
		{o3 + " -enable-loop-versioning-licm -enable-loop-distribute"},
		{o3 + " -unroll-runtime -unroll-partial-threshold=150"},
		{o3 + " -force-vector-width=4 -force-vector-interleave=2"},
		{"default<O1>", o3},
	} {
		starts = append(starts, Start{sequence, aligned})
	}
	levels := []Start{
		{Sequence: []string{o3}},
		{Sequence: []string{"default<Os>"}},
		{Sequence: []string{"default<Oz>"}},
	}
	return append(levels, starts...)
}
