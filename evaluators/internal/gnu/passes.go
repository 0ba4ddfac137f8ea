package gnu

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// optionalPasses are those that one function may do without, the likeliest to gain first. gcc's own flags or its
// level -Og leave each of them out, so no later pass relies on it. All of them run after inlining. gcc may run one
// several times, and then numbers the runs.
var optionalPasses = strings.Fields(`
	tree-uncprop rtl-bbro tree-dom tree-ivopts rtl-hoist tree-reassoc rtl-cse2 tree-sink rtl-fwprop tree-sccp rtl-ce
	tree-pre tree-lim tree-threadfull tree-forwprop tree-ifcombine tree-cunrolli tree-phiprop tree-fre tree-vrp rtl-cprop
	tree-phiopt tree-store-merging tree-slsr tree-thread tree-ch tree-cselim rtl-loop2_invariant
	rtl-peephole2 rtl-cprop_hardreg`)

// isRunOf reports whether gcc's name of a pass is that of an optional one, with or without a number.
func isRunOf(name, pass string) bool {
	number, isIt := strings.CutPrefix(name, pass)
	return isIt && strings.Trim(number, "0123456789") == ""
}

func isOptional(name string) bool {
	return slices.ContainsFunc(optionalPasses, func(pass string) bool { return isRunOf(name, pass) })
}

// Passes asks the gcc of a command which runs of the optional passes it has at that command's level. It takes an empty folder.
func Passes(ctx context.Context, dir string, command cflags.Command, folder string) ([]string, error) {
	source := filepath.Join(folder, "passes.c")
	if err := os.WriteFile(source, []byte("void f(void) {}\n"), 0o666); err != nil {
		return nil, err
	}
	ask := []string{"-fno-lto", "-w", "-fdump-passes", "-S", source, "-o", filepath.Join(folder, "passes.s")}
	text, err := cproject.Diagnostics(ctx, dir, slices.Concat(command.Compiler, optionsOf(command.Flags), ask)...)
	return parsePasses(text), err
}

var passLine = regexp.MustCompile(`(?m)^( +)(\S+) +:  (ON|OFF)`)

// parsePasses reads the output of -fdump-passes, in which a pass is indented below the one that holds it.
func parsePasses(text string) (runs []string) {
	var running []string
	isLate := false
	skippedDepth := 0
	for _, found := range passLine.FindAllStringSubmatch(text, -1) {
		depth, name, isOn := len(found[1]), found[2], found[3] == "ON"
		isLate = isLate || name == "*all_optimizations"
		if skippedDepth > 0 && depth > skippedDepth {
			continue
		}
		skippedDepth = 0
		if !isOn && name != "*all-postreload" { // That is on only once registers have been allocated.
			skippedDepth = depth
		} else if isLate {
			running = append(running, name)
		}
	}
	for _, pass := range optionalPasses {
		for _, name := range running {
			if isRunOf(name, pass) {
				runs = append(runs, name)
			}
		}
	}
	return runs
}
