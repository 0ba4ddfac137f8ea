package toolchain

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/internal/paths"
)

var originalHeader = regexp.MustCompile(`(?m)^\s*Input file: (.*?)( \[.*\])?$`)

// WithoutPrecompiled returns flags that include each precompiled header as text. clang refuses
// one that was made at another level than that of the candidates.
func WithoutPrecompiled(ctx context.Context, dir string, compiler, flags []string) (plain []string, err error) {
	// The driver would replace a plain -include by the precompiled file beside it, but it does
	// not look at what follows -Xclang.
	include := func(header string) { plain = append(plain, "-Xclang", "-include", "-Xclang", header) }
	for i := 0; i < len(flags); i++ {
		rest := flags[i:]
		switch {
		case startsWith(rest, "-Xclang", "-include-pch", "-Xclang") && startsWith(rest[4:], "-Xclang", "-include"):
			// CMake names the header too.
			i += 3
		case startsWith(rest, "-Xclang", "-include-pch", "-Xclang"), startsWith(rest, "-include-pch"):
			i += 1 + 2*slices.Index(rest, "-include-pch")
			header, err := headerOf(ctx, dir, compiler, flags[i])
			if err != nil {
				return nil, err
			}
			include(header)
		case startsWith(rest, "-Xclang"):
			plain = append(plain, rest[:2]...)
			i++
		case startsWith(rest, "-include"):
			include(rest[1])
			i++
		default:
			plain = append(plain, rest[0])
		}
	}
	return plain, nil
}

// startsWith reports whether some flags come first, and have a value after them.
func startsWith(words []string, flags ...string) bool {
	return len(words) > len(flags) && slices.Equal(words[:len(flags)], flags)
}

func headerOf(ctx context.Context, dir string, compiler []string, precompiled string) (string, error) {
	if !paths.IsFile(paths.Within(dir, precompiled)) {
		return "", fmt.Errorf("the precompiled header %s is missing; build first", precompiled)
	}
	said, err := cproject.Output(ctx, dir, slices.Concat(compiler, []string{"-module-file-info", precompiled})...)
	if err != nil {
		return "", err
	}
	header := originalHeader.FindStringSubmatch(said)
	if header == nil {
		return "", fmt.Errorf("%s does not say which header it was made from", precompiled)
	}
	return header[1], nil
}
