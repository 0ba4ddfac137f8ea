package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
)

// A Compiler is a clang, as it describes itself.
type Compiler struct {
	// Path is the program, behind any wrappers.
	Path string
	// Version is the first line that it says of itself, and Release the number in that.
	Version, Release string
	// folders are where the other programs of its LLVM are likely to be.
	folders []string
}

// The driver prints its version, and then the job, which begins with its own path.
var (
	clangVersion = regexp.MustCompile(`(?m)^.*clang version (\d+\.\d+\.\d+).*$`)
	clangPath    = regexp.MustCompile(`(?m)^ "(.*?)" "-cc1".* "-resource-dir" "(.*?)"`)
	gccVersion   = regexp.MustCompile(`(?m)^gcc \S+ ([\d.]+)`)
)

// Identify asks the compiler that some words start what it is. Any other than clang gives an
// error that names it.
func Identify(ctx context.Context, dir string, words []string) (Compiler, error) {
	name := strings.Join(words, " ")
	said, err := cproject.Diagnostics(ctx, dir, slices.Concat(words, []string{"-###", "-c", "-x", "c", os.DevNull})...)
	if err != nil {
		return Compiler{}, fmt.Errorf("%s cannot say what compiler it is: %w", name, err)
	}
	version := clangVersion.FindStringSubmatch(said)
	path := clangPath.FindStringSubmatch(said)
	if version != nil && path != nil {
		// The resources are ROOT/lib/clang/MAJOR in most installations.
		folders := []string{filepath.Dir(path[1]), filepath.Join(path[2], "..", "..", "..", "bin")}
		return Compiler{Path: path[1], Version: version[0], Release: version[1], folders: folders}, nil
	}
	if gcc := gccVersion.FindStringSubmatch(said); gcc != nil {
		return Compiler{}, fmt.Errorf("%s is gcc %s, and orders of passes are only for what clang builds", name, gcc[1])
	}
	return Compiler{}, fmt.Errorf("%s is not clang, and orders of passes are only for what clang builds", name)
}
