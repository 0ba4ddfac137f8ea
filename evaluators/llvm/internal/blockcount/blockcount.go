// Package blockcount builds a program that counts the basic blocks which each of its sources executes.
// Unlike samples of time, the counts are the same on every run, and so are the searches that follow them.
package blockcount

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// callback is the function that LLVM's coverage calls in each block.
const callback = "@__sanitizer_cov_trace_pc("

func counterName(source int) string { return fmt.Sprint("attune_count_block_", source) }

// Instrument returns the text of some IR, in which each block is counted for the source of a number.
func Instrument(ctx context.Context, tools *toolchain.Toolchain, irFile string, source int) (string, error) {
	text, err := cproject.Output(ctx, "", tools.Opt, "-S", "-passes=sancov-module", "-sanitizer-coverage-level=2",
		"-sanitizer-coverage-trace-pc", "-sanitizer-coverage-prune-blocks=false", irFile, "-o", "-")
	return strings.ReplaceAll(text, callback, "@"+counterName(source)+"("), err
}

// counters is the C of [Counters]. A program may run several times in one check, and each run adds a line.
const counters = `#include <stdio.h>

static unsigned long long counts[%[1]d];

__attribute__((destructor)) static void write_counts(void) {
	FILE *file = fopen(%[2]s, "a");
	if (!file)
		return;
	for (int i = 0; i < %[1]d; i++)
		fprintf(file, "%%llu ", counts[i]);
	fprintf(file, "\n");
	fclose(file);
}
`

// Counters returns the C that keeps the counts of some sources, and writes them to a file when the program ends.
func Counters(sources int, countsFile string) string {
	text := fmt.Sprintf(counters, sources, quoteForC(countsFile))
	for i := range sources {
		text += fmt.Sprintf("void %s(void) { counts[%d]++; }\n", counterName(i), i)
	}
	return text
}

func quoteForC(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&quoted, `\%03o`, b)
	}
	return `"` + quoted.String() + `"`
}

// Read returns the count of each source, over all runs.
func Read(countsFile string, sources int) ([]uint64, error) {
	text, err := os.ReadFile(countsFile)
	if err != nil {
		return nil, err
	}
	counts := make([]uint64, sources)
	for i, field := range strings.Fields(string(text)) {
		count, err := strconv.ParseUint(field, 10, 64)
		if err != nil {
			return nil, err
		}
		counts[i%sources] += count
	}
	return counts, nil
}
