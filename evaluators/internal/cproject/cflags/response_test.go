package cflags

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// The oracle is clang itself: a file and its words must give the same macros.
func TestResponseFilesAreReadAsClangReadsThem(t *testing.T) {
	for _, text := range []string{
		"-DA=1\n-DB=2\n",
		"\ufeff-DA=1\r\n\t-DB='x y'\r\n",
		"\xff\xfe-\x00D\x00A\x00=\x007\x00",
		`-DA="\"a b\"" -DB=a\ b -DC='it\'s' "-DD=\\n"`,
		`-DA=1 @sub/more "" -DB="open`,
	} {
		dir := need.Files(t, map[string]string{"flags": text, "sub/more": "-DMORE @last", "last": "-DLAST"})
		words, err := Expand(dir, []string{"@flags"})
		if err != nil || slices.Contains(words, "@flags") {
			t.Fatal(words, err)
		}
		clang := []string{"clang-" + need.LLVM, "-dM", "-E", "-x", "c", os.DevNull}
		if need.Output(t, dir, slices.Concat(clang, words)...) != need.Output(t, dir, append(clang, "@flags")...) {
			t.Errorf("%q is not %q", text, words)
		}
	}
}

func TestAResponseFileThatIncludesItself(t *testing.T) {
	dir := need.Files(t, map[string]string{"loop": "-O2 @loop"})
	if _, err := Expand(dir, []string{"@" + filepath.Join(dir, "loop")}); err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Errorf("got %v", err)
	}
}

// Escaping every byte of the words must give them back.
func FuzzSplitResponse(f *testing.F) {
	f.Add(`-DA="a b" 'c\'' \`)
	f.Fuzz(func(t *testing.T, text string) {
		words := splitResponse(text)
		var escaped []byte
		for _, word := range words {
			for _, c := range []byte(word) {
				escaped = append(escaped, '\\', c)
			}
			escaped = append(escaped, '\n')
		}
		if again := splitResponse(string(escaped)); !slices.Equal(again, words) {
			t.Errorf("%q became %q", words, again)
		}
	})
}
