// Package blockcount builds a program that counts the instructions which each of its sources executes, a basic block
// at a time. Unlike samples of time, the counts are the same on every run, and so are the searches that follow them.
package blockcount

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// callback is the call that LLVM's coverage puts in each block.
const callback = "call void @__sanitizer_cov_trace_pc()"

// Instrument returns the text of some IR, in which each block is counted for the source of a number.
func Instrument(ctx context.Context, tools *toolchain.Toolchain, irFile string, source int) (string, error) {
	text, err := cproject.Output(ctx, "", tools.Opt, "-S", "-passes=sancov-module", "-sanitizer-coverage-level=2",
		"-sanitizer-coverage-trace-pc", "-sanitizer-coverage-prune-blocks=false", irFile, "-o", "-")
	var counting strings.Builder
	for block := range strings.SplitAfterSeq(text, "\n\n") {
		instructions := strings.Count(block, "\n  ") - 1
		call := fmt.Sprintf("call void @attune_count(i32 %d, i32 %d)", source, instructions)
		counting.WriteString(strings.Replace(block, callback, call, 1))
	}
	return counting.String() + "declare void @attune_count(i32, i32)\n", err
}

// counters is the C of [Counters]. All processes of a check share the file's memory, however they end.
const counters = `#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static unsigned long long *counts;

void attune_count(int source, int instructions) {
	if (!counts) {
		int file = open(%s, O_RDWR);
		counts = mmap(0, %d * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
		if (counts == MAP_FAILED)
			abort();
		close(file);
	}
	counts[source] += instructions;
}
`

// Counters makes a file for the counts of some sources, and returns the C that keeps them there.
func Counters(sources int, countsFile string) (string, error) {
	zeros := make([]byte, binary.Size(make([]uint64, sources)))
	return fmt.Sprintf(counters, quoteForC(countsFile), sources), os.WriteFile(countsFile, zeros, 0o666)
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
	content, err := os.ReadFile(countsFile)
	if err != nil {
		return nil, err
	}
	counts := make([]uint64, sources)
	_, err = binary.Decode(content, binary.NativeEndian, counts)
	return counts, err
}
