package toolchain

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
)

var tripleLine = regexp.MustCompile(`(?m)^target triple = "([\w.-]+)"`)

// FlagsOfIR returns the flags with which clang makes the kind of code that a file of IR is for.
func FlagsOfIR(ctx context.Context, tools *Toolchain, dir, path string) ([]string, error) {
	text, err := cproject.Output(ctx, dir, tools.Opt, "-S", "-strip-debug", "-passes=verify", path)
	if err != nil {
		return nil, fmt.Errorf("LLVM %d cannot read it. If a newer LLVM wrote it, name that one with the key llvm. %w",
			tools.Major, err)
	}
	var flags []string
	if triple := tripleLine.FindStringSubmatch(text); triple != nil {
		flags = append(flags, "--target="+triple[1])
	}
	if strings.Contains(text, `!"PIC Level"`) {
		flags = append(flags, "-fPIC")
	}
	return flags, nil
}
