package cproject

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/internal/paths"
)

// GNU ld quotes a region as `FLASH', and lld as 'FLASH' with a colon after it.
var overflowMessage = regexp.MustCompile("region [`']([^']+)':? overflowed by (\\d{1,15}) byte")

// Overflows returns the bytes that each memory region lacks, by what a linker has said.
func Overflows(diagnostics string) map[string]int64 {
	var overflows map[string]int64
	for _, found := range overflowMessage.FindAllStringSubmatch(diagnostics, -1) {
		if overflows == nil {
			overflows = map[string]int64{}
		}
		bytes, _ := strconv.ParseInt(found[2], 10, 64) // The pattern admits only what fits.
		overflows[found[1]] = max(overflows[found[1]], bytes)
	}
	return overflows
}

// maxEnlargements bounds the links of [LinkAnyway]. A linker may name one region at a time.
const maxEnlargements = 4

// LinkAnyway links to another path. Where the output does not fit a memory region, it links with
// copies of the scripts in which that region is larger, so that the output can be measured.
func LinkAnyway(ctx context.Context, dir string, link cflags.Command, output string) error {
	link = link.LinkTo(output)
	_, err := Output(ctx, dir, link.Words()...)
	for range maxEnlargements {
		failed, ok := errors.AsType[*ToolError](err)
		if !ok || Overflows(failed.Stderr) == nil {
			break
		}
		link, err = enlargeRegions(dir, link, Overflows(failed.Stderr))
		if err != nil {
			return err
		}
		// The larger region may overlap the next, or break an assertion.
		_, err = Output(ctx, dir, link.With("-Wl,--no-check-sections", "-Wl,--noinhibit-exec").Words()...)
	}
	return err
}

var scriptWord = regexp.MustCompile(`^((?:-Wl,)?(?:-T|--script=)?)(.+)$`)

// enlargeRegions returns a link whose scripts are copies beside its output.
func enlargeRegions(dir string, link cflags.Command, overflows map[string]int64) (cflags.Command, error) {
	folders := append([]string{""}, link.LibraryFolders()...)
	var writeErr error
	enlarged := link.SplitLinkerLists().Rewrite(func(a cflags.Argument) []cflags.Argument {
		last := len(a.Words) - 1
		parts := scriptWord.FindStringSubmatch(a.Words[last])
		if parts == nil {
			return []cflags.Argument{a}
		}
		script := readScript(dir, folders, parts[2], maxIncludeDepth)
		larger := enlargeInScript(script, overflows)
		if larger != script {
			path := link.Output + "-" + rand.Text() + ".ld"
			writeErr = cmp.Or(writeErr, os.WriteFile(path, []byte(larger), 0o666))
			a.Words = append(slices.Clone(a.Words[:last]), parts[1]+path)
		}
		return []cflags.Argument{a}
	})
	return enlarged, writeErr
}

const maxIncludeDepth = 10

var includeCommand = regexp.MustCompile(`(?m)^\s*INCLUDE\s+"?([^\s";]+)"?`)

// readScript returns a script with those that it includes, or "" for a file that is no text.
func readScript(dir string, folders []string, name string, depth int) string {
	for _, folder := range folders {
		content, err := os.ReadFile(paths.Within(dir, paths.Within(folder, name)))
		if err != nil || depth == 0 || bytes.IndexByte(content, 0) >= 0 {
			continue
		}
		return includeCommand.ReplaceAllStringFunc(string(content), func(command string) string {
			included := readScript(dir, folders, includeCommand.FindStringSubmatch(command)[1], depth-1)
			return "\n" + cmp.Or(included, command)
		})
	}
	return ""
}

// enlargeInScript puts a sum in the place of each region's length, and so need not read the expression.
func enlargeInScript(script string, overflows map[string]int64) string {
	const roomForPadding = 256
	for region, bytes := range overflows {
		length := regexp.MustCompile(`\b` + regexp.QuoteMeta(region) +
			`\s*(?:\([^)]*\))?\s*:\s*(?:ORIGIN|org|o)\b[^}]*?\b(?:LENGTH|len|l)\s*=`)
		script = length.ReplaceAllString(script, fmt.Sprintf("$0 %d + ", bytes+roomForPadding))
	}
	return script
}
