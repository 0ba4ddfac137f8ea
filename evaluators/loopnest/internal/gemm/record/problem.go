package record

// This file turns a recording into a problem file.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// A shape gets a kernel if it has this share of the time in gemm.
const leastShare = 0.005

var typeNames = map[int32]string{4: "float", 8: "double"}

func totalTime(entries []entry) (total time.Duration) {
	for _, e := range entries {
		total += e.Time
	}
	return total
}

func (r *recording) ofType(name string) []entry {
	return slices.DeleteFunc(slices.Clone(r.entries), func(e entry) bool { return typeNames[e.ElementBytes] != name })
}

// choose returns the shapes to tune. Without a type, it takes the one that has more of the time.
func (r *recording) choose(typeName string, most int) []entry {
	if typeName == "" {
		typeName = "double"
		if totalTime(r.ofType("float")) > totalTime(r.ofType("double")) {
			typeName = "float"
		}
	}
	entries := r.ofType(typeName)
	least := leastShare * totalTime(entries).Seconds()
	// Even where the time is spread thin, the first shape is worth a kernel.
	for i, e := range entries {
		if i == most || i > 0 && e.Time.Seconds() < least {
			return entries[:i]
		}
	}
	return entries
}

func (r *recording) shareOf(entries ...entry) float64 {
	return 100 * totalTime(entries).Seconds() / r.inGemm.Seconds()
}

// summary says how much there is to gain.
func (r *recording) summary(chosen []entry) []string {
	lines := []string{
		fmt.Sprintf("The program ran for %.3g s, and spent %.3g s in %s calls of gemm.",
			r.took.Seconds(), r.inGemm.Seconds(), humanize.Comma(int64(r.calls))),
		fmt.Sprintf("The problem has %s, with %.0f%% of the time in gemm.",
			english.Plural(len(chosen), "shape", ""), r.shareOf(chosen...)),
	}
	for _, other := range typeNames {
		if share := r.shareOf(r.ofType(other)...); other != typeNames[chosen[0].ElementBytes] && share >= 1 {
			lines = append(lines, fmt.Sprintf("Calls on %ss have %.0f%%. To tune those, record with --type %[1]s --out %[1]s.toml.", other, share))
		}
	}
	return lines
}

// table returns an item of the key shapes.
func (e entry) table() string {
	keys := []string{fmt.Sprintf("m = %d, n = %d, k = %d", e.M, e.N, e.K)}
	add := func(holds bool, format string, args ...any) {
		if holds {
			keys = append(keys, fmt.Sprintf(format, args...))
		}
	}
	add(true, "layout = %q", map[int32]string{rowMajor: "row", columnMajor: "column"}[e.Layout])
	letters := map[int32]string{noTrans: "N", trans: "T"}
	add(e.TransA == trans || e.TransB == trans, "trans = %q", letters[e.TransA]+letters[e.TransB])
	for i, leading := range []int32{e.LDA, e.LDB, e.LDC} {
		add(leading != e.leastLeading()[i], "ld%c = %d", "abc"[i], leading)
	}
	add(e.Alpha != anyFactor, "alpha = %d", e.Alpha)
	add(e.Beta != anyFactor, "beta = %d", e.Beta)
	add(2*e.Unaligned > e.Calls, "aligned = false")
	add(true, "calls = %d", e.Calls)
	return "{ " + strings.Join(keys, ", ") + " }"
}

func (r *recording) problem(chosen []entry) string {
	var text strings.Builder
	text.WriteString("# Written by attune.\n")
	for _, line := range r.summary(chosen) {
		text.WriteString("# " + line + "\n")
	}
	fmt.Fprintf(&text, "\n[evaluator]\nuse = \"loopnest\"\nnest = \"gemm\"\ntype = %q\n", typeNames[chosen[0].ElementBytes])
	if r.blas != "" {
		blas, _ := json.Marshal(r.blas) // Any string has a form in JSON, which is also one of TOML.
		fmt.Fprintf(&text, "blas = %s\nothers = \"blas\"\n", blas)
	}
	text.WriteString("shapes = [\n")
	for _, e := range chosen {
		fmt.Fprintf(&text, "  %s, # %.1f%%\n", e.table(), r.shareOf(e))
	}
	text.WriteString("]\n\n[objective]\nminimize = \"seconds\"\n")
	return text.String()
}
