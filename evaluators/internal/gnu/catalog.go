package gnu

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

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
-fmove-loop-invariants
-fschedule-insns2
-fcaller-saves
-ftree-loop-optimize
-fivopts < -ftree-loop-optimize
-fomit-frame-pointer off
-finline-functions-called-once
-fipa-cp
-fipa-sra
-ftree-dominator-opts
-fthread-jumps
-ftree-ch
-ftree-pre
-fcode-hoisting
-ftree-sink
-ftree-ter
-ftree-reassoc
-ftree-forwprop
-ftree-fre
-ftree-vrp
-ftree-tail-merge
-ftree-coalesce-vars
-fgcse
-fif-conversion
-fif-conversion2
-fexpensive-optimizations
-fforward-propagate
-fguess-branch-probability
-freorder-blocks
-freorder-blocks-algorithm simple stc < -freorder-blocks
-fjump-tables
-fira-region one all mixed
-fira-algorithm CB priority
-fira-loop-pressure
-fira-hoist-pressure
-finline-small-functions
-finline-functions
-fearly-inlining
-fpartial-inlining
-fipa-pta
-fipa-cp-clone < -fipa-cp
-fssa-phiopt
-ftree-loop-im < -ftree-loop-optimize
-ftree-slsr
-ftree-sra
-fcse-follow-jumps
-frerun-cse-after-loop
-fcprop-registers
-fshrink-wrap
-fsection-anchors
-ffunction-cse
-fweb
-frename-registers
-flive-range-shrinkage
-fschedule-insns
-fsched-pressure < -fschedule-insns
-ftree-cselim
-ftree-phiprop
-ftree-switch-conversion
-ftree-loop-distribute-patterns off < -ftree-loop-optimize
-ftree-loop-ivcanon < -ftree-loop-optimize
-ftree-scev-cprop < -ftree-loop-optimize
-fconserve-stack
-fbit-tests
-fauto-inc-dec
-fpeephole2
-fcrossjumping
-fsplit-wide-types
-fsplit-wide-types-early < -fsplit-wide-types
-fstore-merging
-foptimize-strlen
-fgcse-las < -fgcse
-fgcse-sm < -fgcse
-fgcse-lm < -fgcse
-fgcse-after-reload
-fipa-ra
-fipa-modref
-fipa-vrp
-fipa-bit-cp
-fipa-icf
-fipa-pure-const
-fipa-reference
-fipa-profile
-ftree-bit-ccp
-ftree-ccp
-ftree-copy-prop
-ftree-dce
-ftree-dse
-ftree-pta
-ftree-lrs
-ftree-partial-pre < -ftree-pre
-ftree-builtin-call-dce
-fssa-backprop
-fdce
-fdse
-flra-remat
-fcompare-elim
-fcombine-stack-adjustments
-fbranch-count-reg
-fmove-loop-stores < -ftree-loop-optimize
-fhoist-adjacent-loads
-findirect-inlining
-fdevirtualize-speculatively
-fira-share-save-slots
-fira-share-spill-slots
-fshrink-wrap-separate < -fshrink-wrap
-fsched2-use-superblocks < -fschedule-insns2
-fsched-critical-path-heuristic
-fsched-dep-count-heuristic
-fsched-last-insn-heuristic
-fsched-rank-heuristic
-fsched-interblock < -fschedule-insns
-fschedule-fusion
-falign-functions off
-falign-jumps off
-falign-labels off
-falign-loops off
-freorder-blocks-and-partition off
-fsplit-paths
-fsplit-loops
-ftracer
-fpeel-loops
-funroll-loops
-funswitch-loops
-fpredictive-commoning
-floop-interchange
-floop-unroll-and-jam
-fversion-loops-for-strides
-ftree-loop-distribution
-ftree-loop-vectorize
-ftree-slp-vectorize
-fsplit-ivs-in-unroller < -funroll-loops
-fvariable-expansion-in-unroller < -funroll-loops
-fmodulo-sched
--param=max-inline-insns-size 2 5 10 20
--param=uninlined-function-insns 0 5 10 20
--param=early-inlining-insns 0 2 14 < -fearly-inlining
--param=max-inline-functions-called-once-insns 30 100 400 < -finline-functions-called-once
--param=max-inline-functions-called-once-loop-depth 0 1 < -finline-functions-called-once
--param=large-function-insns 100 500
--param=large-function-growth 0 20
--param=large-stack-frame 32 1024
--param=case-values-threshold 3 6 12
--param=jump-table-max-growth-ratio-for-size 150 600 < -fjump-tables
--param=switch-conversion-max-branch-ratio 2 < -ftree-switch-conversion
--param=logical-op-non-short-circuit 0 1
--param=min-crossjump-insns 1 3 < -fcrossjumping
--param=max-crossjump-edges 1000 < -fcrossjumping
--param=max-tail-merge-comparisons 100 < -ftree-tail-merge
--param=max-tail-merge-iterations 8 < -ftree-tail-merge
--param=max-jump-thread-duplication-stmts 0 4 40 < -fthread-jumps
--param=max-fsm-thread-path-insns 1 < -fthread-jumps
--param=max-loop-header-insns 0 5 < -ftree-ch
--param=max-completely-peel-times 0 4 64
--param=max-completely-peeled-insns 800
--param=max-combine-insns 2 3
--param=max-cse-path-length 3 40 < -fcse-follow-jumps
--param=max-rtl-if-conversion-insns 1 3 < -fif-conversion
--param=max-hoist-depth 1 3 < -fgcse
--param=gcse-cost-distance-ratio 0 40 < -fgcse
--param=gcse-unrestricted-cost 0 10 < -fgcse
--param=sink-frequency-threshold 0 100 < -ftree-sink
--param=max-stores-to-sink 0 8 < -ftree-cselim
--param=lim-expensive 0 100 < -ftree-loop-im
--param=avg-loop-niter 1 40 < -fivopts
--param=max-predicted-iterations 1 10
--param=builtin-expect-probability 50
--param=builtin-string-cmp-inline-length 0
--param=ira-max-loops-num 1
--param=ira-loop-reserved-regs 0 6 < -fira-loop-pressure
--param=lra-inheritance-ebb-probability-cutoff 0 100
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
var sizeStart = map[string]string{}

// options returns those of the catalog, in its order.
func options() (all []option) {
	for line := range strings.Lines(strings.TrimSpace(catalog)) {
		line, needs, _ := strings.Cut(strings.TrimSpace(line), " < ")
		words := strings.Fields(line)
		all = append(all, option{name: words[0], values: words[1:], needs: needs})
	}
	return all
}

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
