package toolchain

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/internal/paths"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// Stamp hashes a source after the preprocessor, with the flags that choose its kind
// of code. It leaves out comments, layout, dates and the path of root, so that it is
// the same in every checkout.
func Stamp(ctx context.Context, dir string, flags Flags, source, root string) (string, error) {
	if cflags.IsIR(source) {
		content, err := os.ReadFile(paths.Within(dir, source))
		return core.HashOf(content).String(), err
	}
	fixed := []string{
		"-w", "-E", "-P", "-fminimize-whitespace", `-D__FILE__=""`, `-D__DATE__=""`, `-D__TIME__=""`,
		`-D__TIMESTAMP__=""`, "-D__LINE__=0",
	}
	text, err := cproject.Output(ctx, dir, slices.Concat(flags.Compiler, flags.ForSearch(), fixed, []string{source})...)
	if err != nil {
		return "", err
	}
	_, level, _ := cflags.Clean(flags.Own) // They are clean already.
	texts := append(flags.OfCode(), level, strings.ReplaceAll(text, `"`+root, `"`))
	return core.HashOf(texts...).String(), nil
}
