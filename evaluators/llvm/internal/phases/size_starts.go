package phases

// sizeStarts holds the sequences that mlga found on real C with LLVM 19: its global one,
// then one for each cluster of files. docs/benchmarks.md says how to find them again.
var sizeStarts = []Start{
	{
		[]string{
			"inline -inline-threshold=40", "loop-simplify", "sroa",
			"simplifycfg<hoist-common-insts>", "early-cse<memssa>", "instcombine",
			"jump-threading -jump-threading-threshold=12", "loop-deletion", "slp-vectorizer",
		},
		map[string]string{
			"disable-block-placement": "true",
			"disable-lsr":             "true",
			"disable-machine-licm":    "true",
			"min-jump-table-entries":  "16",
		},
	},
	{
		[]string{
			"inline", "loop-simplify", "sroa", "early-cse<memssa>",
			"simplifycfg<no-speculate-blocks;no-simplify-cond-branch;bonus-inst-threshold=0>",
			"jump-threading -jump-threading-threshold=12", "tailcallelim",
			"loop-rotate<no-header-duplication>", "slp-vectorizer",
		},
		map[string]string{"disable-lsr": "true", "disable-machine-licm": "true", "min-jump-table-entries": "16"},
	},
	{
		[]string{
			"jump-threading", "inferattrs", "mem2reg", "instcombine", "simplifycfg<switch-range-to-icmp>", "inline",
			"function-attrs<skip-non-recursive-function-attrs>", "sroa", "early-cse<memssa>",
			"jump-threading", "correlated-propagation",
			"simplifycfg<switch-range-to-icmp>", "reassociate", "loop-instsimplify",
			"licm<no-allowspeculation>", "ipsccp", "licm",
			"loop-rotate<no-header-duplication>", "globalopt", "early-cse<memssa>", "jump-threading",
			"simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>", "instcombine", "loop-deletion",
			"inline -inline-threshold=40", "globaldce",
		},
		nil,
	},
	{
		[]string{
			"sroa", "early-cse", "ipsccp", "globalopt", "simplifycfg<switch-range-to-icmp>",
			"function-attrs<skip-non-recursive-function-attrs>", "sccp", "jump-threading",
			"instsimplify", "reassociate",
			"licm<no-allowspeculation>", "licm", "instcombine", "loop-idiom",
			"instcombine", "sroa", "rel-lookup-table-converter",
			"function-attrs", "loop-deletion",
			"simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;" +
				"no-keep-loops;hoist-common-insts;sink-common-insts>",
			"gvn<no-pre>", "licm", "instcombine",
		},
		map[string]string{
			"disable-machine-licm":           "true",
			"disable-machine-sink":           "true",
			"enable-ext-tsp-block-placement": "true",
			"min-jump-table-entries":         "16",
		},
	},
	{
		[]string{
			"sroa", "simplifycfg", "instcombine",
			"memcpyopt", "jump-threading -jump-threading-threshold=12", "slp-vectorizer",
		},
		map[string]string{
			"disable-lsr":                "true",
			"disable-machine-licm":       "true",
			"enable-shrink-wrap":         "false",
			"sink-insts-to-avoid-spills": "true",
		},
	},
	{
		[]string{
			"sroa", "jump-threading", "simplifycfg<switch-to-lookup>", "aggressive-instcombine", "early-cse<memssa>",
			"simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>", "loop-instsimplify",
			"slp-vectorizer",
		},
		map[string]string{
			"disable-block-placement":         "true",
			"disable-lsr":                     "true",
			"disable-machine-cse":             "true",
			"disable-machine-licm":            "true",
			"greedy-reverse-local-assignment": "true",
			"min-jump-table-entries":          "8",
		},
	},
	{
		[]string{
			"sroa", "early-cse", "bdce", "instcombine",
			"gvn<split-backedge-load-pre>", "inline", "aggressive-instcombine", "licm",
			"simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;" +
				"no-keep-loops;hoist-common-insts;sink-common-insts>",
			"tailcallelim", "gvn", "instcombine", "simplifycfg<no-keep-loops>", "nary-reassociate", "break-crit-edges",
		},
		map[string]string{
			"disable-block-placement": "true",
			"disable-machine-cse":     "true",
			"disable-machine-licm":    "true",
		},
	},
}
