package gnu

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/attune/attune/core"
)

// The values of a parameter of the search. Any other follows its name and an equals sign.
const (
	Default = "default"
	on      = "on"
	off     = "off"
)

// levelName is that of the parameter whose values follow -O.
const levelName = "-O"

// ltoPartition is the one option that is only for -flto. plt is only for the link of a program: without its table, a
// shared library could no longer be loaded before the ones that it calls.
const ltoPartition, plt = "-flto-partition", "-fplt"

// An option is one of gcc's that keeps a program's meaning, its ABI and its hardening.
type option struct {
	name string
	// values are those worth a trial. A switch has none if it may be turned either way.
	values []string
	// needs names the switch without which it does nothing, or is "".
	needs string
}

// catalog has a line for each option that may be searched, the likeliest to make code smaller first. A line has the
// name, then any values, then "<" and the switch that it needs. No other option is ever changed, and so one that a
// newer gcc brings is left alone.
//
// These are left out on purpose: -finline, on which C's inline functions may rely to link; -foptimize-sibling-calls,
// on which a loop of calls may rely for its stack; -ftoplevel-reorder and -freorder-functions, which move code; and all that
// give up a rule of the language. -ftree-loop-distribute-patterns is never turned on, for it can make memset call itself.
const catalog = `
-flto-partition one
-fplt off
-fthread-jumps
--param=max-jump-thread-duplication-stmts 4 0 40 < -fthread-jumps
-fexpensive-optimizations
-fmove-loop-invariants
-ftree-slp-vectorize
-fjump-tables
--param=jump-table-max-growth-ratio-for-size 150 600 < -fjump-tables
--param=case-values-threshold 12 6 3
-ftree-ter
-ftree-tail-merge
-ftree-dominator-opts
--param=max-inline-insns-size 2 5 10 20
-fif-conversion
-finline-functions-called-once
--param=logical-op-non-short-circuit 1 0
-fira-loop-pressure
-ftree-ch
--param=max-loop-header-insns 0 5 < -ftree-ch
-fweb
-ftree-coalesce-vars
-ftree-pta
--param=max-predicted-iterations 1 10
-fcaller-saves
-ftree-loop-im < -ftree-loop-optimize
-fschedule-insns2
-fshrink-wrap
--param=max-inline-functions-called-once-insns 30 100 400 < -finline-functions-called-once
-finline-small-functions
-ftree-loop-ivcanon < -ftree-loop-optimize
-ftree-scev-cprop < -ftree-loop-optimize
-fira-region all mixed one
-fcode-hoisting
-fipa-modref
-fcse-follow-jumps
-ftree-fre
--param=uninlined-function-insns 0 20 5 10
--param=max-cse-path-length 3 40 < -fcse-follow-jumps
-ftree-loop-optimize
-fipa-cp
-fipa-sra
-fpartial-inlining
-fipa-pta
--param=early-inlining-insns 0 2 14 < -fearly-inlining
-fconserve-stack
--param=large-stack-frame 32 1024
--param=lim-expensive 0 100 < -ftree-loop-im
--param=gcse-unrestricted-cost 0 10 < -fgcse
-fguess-branch-probability
-foptimize-strlen
-fomit-frame-pointer off
-fgcse
-freorder-blocks-algorithm simple stc < -freorder-blocks
-fearly-inlining
--param=max-rtl-if-conversion-insns 3 1 < -fif-conversion
-fif-conversion2
-fssa-phiopt
-fforward-propagate
-fira-algorithm priority CB
-fsplit-wide-types-early < -fsplit-wide-types
-fmodulo-sched
-ftree-ccp
--param=gcse-cost-distance-ratio 0 40 < -fgcse
-ftree-dse
--param=sink-frequency-threshold 100 0 < -ftree-sink
-fsched-dep-count-heuristic
-fsched-last-insn-heuristic
-funswitch-loops
-fsched2-use-superblocks < -fschedule-insns2
-fdce
-fira-share-spill-slots
-flive-range-shrinkage
-fivopts < -ftree-loop-optimize
-ftree-dce
-ftree-reassoc
-fsched-pressure < -fschedule-insns
--param=lra-inheritance-ebb-probability-cutoff 0 100
-ftree-slsr
-fsched-critical-path-heuristic
--param=max-hoist-depth 1 3 < -fgcse
-fipa-ra
-fipa-vrp
-ftree-sink
-ftree-forwprop
-ftree-vrp
-freorder-blocks
-fira-hoist-pressure
-ftree-sra
-frerun-cse-after-loop
-fcprop-registers
-frename-registers
-fschedule-insns
-ftree-loop-distribute-patterns off < -ftree-loop-optimize
-fbit-tests
-fauto-inc-dec
-fpeephole2
-fcrossjumping
-fsplit-wide-types
-fstore-merging
-fgcse-lm < -fgcse
-fipa-pure-const
-fdse
-fcompare-elim
-fschedule-fusion
-funroll-loops
--param=max-inline-functions-called-once-loop-depth 0 1 < -finline-functions-called-once
--param=large-function-insns 100 500
--param=min-crossjump-insns 1 3 < -fcrossjumping
--param=max-tail-merge-comparisons 100 < -ftree-tail-merge
--param=max-combine-insns 2 3
--param=builtin-expect-probability 50
-ftree-pre
-finline-functions
-fipa-cp-clone < -fipa-cp
-fsection-anchors
-ffunction-cse
-ftree-cselim
-ftree-phiprop
-ftree-switch-conversion
-fgcse-las < -fgcse
-fgcse-sm < -fgcse
-fgcse-after-reload
-fipa-bit-cp
-fipa-icf
-fipa-reference
-fipa-profile
-ftree-bit-ccp
-ftree-copy-prop
-ftree-lrs
-ftree-partial-pre < -ftree-pre
-ftree-builtin-call-dce
-fssa-backprop
-flra-remat
-fcombine-stack-adjustments
-fbranch-count-reg
-fmove-loop-stores < -ftree-loop-optimize
-fhoist-adjacent-loads
-findirect-inlining
-fdevirtualize-speculatively
-fira-share-save-slots
-fshrink-wrap-separate < -fshrink-wrap
-fsched-rank-heuristic
-fsched-interblock < -fschedule-insns
-falign-functions off
-falign-jumps off
-falign-labels off
-falign-loops off
-freorder-blocks-and-partition off
-fsplit-paths
-fsplit-loops
-ftracer
-fpeel-loops
-fpredictive-commoning
-floop-interchange
-floop-unroll-and-jam
-fversion-loops-for-strides
-ftree-loop-distribution
-ftree-loop-vectorize
-fsplit-ivs-in-unroller < -funroll-loops
-fvariable-expansion-in-unroller < -funroll-loops
--param=large-function-growth 0 20
--param=switch-conversion-max-branch-ratio 2 < -ftree-switch-conversion
--param=max-crossjump-edges 1000 < -fcrossjumping
--param=max-tail-merge-iterations 8 < -ftree-tail-merge
--param=max-fsm-thread-path-insns 1 < -fthread-jumps
--param=max-completely-peel-times 0 4 64
--param=max-completely-peeled-insns 800
--param=max-stores-to-sink 0 8 < -ftree-cselim
--param=avg-loop-niter 1 40 < -fivopts
--param=builtin-string-cmp-inline-length 0
--param=ira-max-loops-num 1
--param=ira-loop-reserved-regs 0 6 < -fira-loop-pressure
--param=sched-pressure-algorithm 2 < -fschedule-insns
--param=sra-max-scalarization-size-Osize 4 32 < -ftree-sra
--param=ipa-sra-ptr-growth-factor 1 4 < -fipa-sra
--param=ipa-cp-eval-threshold 50 < -fipa-cp-clone
--param=max-inline-insns-auto 5 40 120 < -finline-functions
--param=max-inline-insns-single 20 300
--param=inline-unit-growth 200
--param=max-unroll-times 2 4 < -funroll-loops
--param=max-unrolled-insns 50 600 < -funroll-loops
--param=tree-reassoc-width 1 2 < -ftree-reassoc
`

// sizeStart has the values that make most programs smaller.
var sizeStart = map[string]string{
	levelName: "z", ltoPartition: "one",
	"-fmove-loop-invariants": off, "-ftree-tail-merge": off, "-fcaller-saves": off, "-fschedule-insns2": off,
	"-ftree-loop-ivcanon": off, "-foptimize-strlen": on, "--param=max-jump-thread-duplication-stmts": "4",
	"--param=max-predicted-iterations": "1", "--param=max-loop-header-insns": "0", "--param=uninlined-function-insns": "0",
}

// speedFirst names the options that are the likeliest to make code faster. For speed they are tried before the others.
var speedFirst = strings.Fields(`-funroll-loops --param=max-inline-insns-auto -fschedule-insns -fivopts -fsched-pressure
	--param=max-completely-peel-times --param=max-completely-peeled-insns -ftree-loop-vectorize -ftree-slp-vectorize -ftree-pre
	-fif-conversion -ftracer -fsplit-paths -fmove-loop-invariants -ftree-loop-im -fira-loop-pressure -ftree-loop-distribute-patterns
	-fgcse -ftree-ter -ftree-reassoc -fira-region -fguess-branch-probability --param=max-unroll-times -fschedule-insns2`)

// options returns those of the catalog, in its order.
var options = sync.OnceValue(func() (all []option) {
	for line := range strings.Lines(strings.TrimSpace(catalog)) {
		line, needs, _ := strings.Cut(strings.TrimSpace(line), " < ")
		words := strings.Fields(line)
		all = append(all, option{name: words[0], values: words[1:], needs: needs})
	}
	return all
})

var plainValue = regexp.MustCompile(`^\w+$`)

// Flags returns those that stand for the parameters of a point. It refuses any that is not in the catalog, since a
// winners file may come from anywhere.
func Flags(params map[string]core.Value) (flags []string, err error) {
	known := options()
	for _, name := range slices.Sorted(maps.Keys(params)) {
		value := params[name].String()
		isKnown := name == levelName || slices.ContainsFunc(known, func(o option) bool { return o.name == name })
		switch {
		case !isKnown || !plainValue.MatchString(value):
			return nil, fmt.Errorf("attune does not set %s to %q", name, value)
		case value == Default:
		case name == levelName:
			flags = slices.Insert(flags, 0, levelName+value)
		case value == on:
			flags = append(flags, name)
		case value == off:
			flags = append(flags, negated(name))
		default:
			flags = append(flags, name+"="+value)
		}
	}
	return flags, nil
}

func negated(name string) string { return "-fno-" + strings.TrimPrefix(name, "-f") }
