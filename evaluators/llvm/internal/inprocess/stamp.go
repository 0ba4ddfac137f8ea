package inprocess

import (
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
)

var (
	// textConstant matches a string of C. Paths and dates are among them.
	textConstant = regexp.MustCompile(`\[\d+ x i8\] c"(?:[^"\\]|\\0[9AD]|\\22|\\\\|\\[89A-F][0-9A-F])*\\00"`)
	// placeOfAssembly matches the metadata that says where in its source some inline assembly is.
	placeOfAssembly = regexp.MustCompile(`^!\d+ = !\{i64 \d+(, i64 \d+)*\}`)
)

// Stamp hashes some IR with the flags that choose its kind of code. It leaves out debug information
// and the text of strings, so that it is the same in every checkout and on every day.
func Stamp(library *capi.Library, ir []byte, flags []string) (string, error) {
	m, err := library.Parse(ir)
	if err != nil {
		return "", err
	}
	defer m.Close()
	m.StripDebugInfo()
	_, level, _ := cflags.Clean(flags) // Any fault is the compiler's to report.
	texts := slices.Concat(cflags.OfCode(flags), cflags.OfLLVM(flags), []string{level})
	for _, flag := range flags {
		if strings.HasPrefix(flag, "-g") && !strings.Contains(flag, "/") {
			texts = append(texts, flag)
		}
	}
	for line := range strings.Lines(m.Text()) {
		switch {
		case line[0] == ';', strings.HasPrefix(line, "source_filename"):
		case line[0] == '!' && (placeOfAssembly.MatchString(line) || strings.Contains(line, "clang version")):
		case line[0] == '@':
			texts = append(texts, textConstant.ReplaceAllString(line, "text"))
		default:
			texts = append(texts, line)
		}
	}
	return core.HashOf(texts...).String(), nil
}
