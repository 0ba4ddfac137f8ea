// Package gnu has what the gcc evaluator and attune cc both know of gcc: which of its flags may be searched, and
// how to read what it has made.
package gnu

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/internal/winners"
)

// ErrNotGCC is the error for another compiler.
var ErrNotGCC = errors.New("its compiler is not gcc")

var identity = regexp.MustCompile(`(?ms)^Target: (\S+)$.*^gcc version (\S+)`)

// Identify asks a compiler what it is, and returns a text such as "12.2.1 for arm-none-eabi".
func Identify(ctx context.Context, dir string, compiler []string) (string, error) {
	if compiler == nil {
		return "", ErrNotGCC
	}
	said, err := cproject.Diagnostics(ctx, dir, slices.Concat(inEnglish, compiler, []string{"-v"})...)
	found := identity.FindStringSubmatch(said)
	if err != nil || found == nil {
		return "", ErrNotGCC
	}
	return found[2] + " for " + found[1], nil
}

// Compilers remembers what each of a project's has said of itself.
type Compilers map[string]bool

// IsGCC reports whether a compiler is, whatever its name.
func (c Compilers) IsGCC(ctx context.Context, dir string, compiler []string) bool {
	key := fmt.Sprintf("%q %q", dir, compiler) // A relative path names another program in each folder.
	if _, isKnown := c[key]; !isKnown {
		_, err := Identify(ctx, dir, compiler)
		c[key] = err == nil
	}
	return c[key]
}

// inEnglish goes before a command whose messages are to be read.
var inEnglish = []string{"env", "LC_ALL=C"}

// FlagsStamp returns that of the user's flags which choose a kind of code. A winner is only for those.
func FlagsStamp(flags []string) string {
	return winners.Stamp(optionsOf(flags)...)
}

// optionsOf returns the flags that bear on gcc's optimisers, with each parameter as one word.
func optionsOf(flags []string) (options []string) {
	flags, _, _ = cflags.Clean(flags) // Any fault is the compiler's to report.
	for i, flag := range flags {
		if i > 0 && flags[i-1] == "--param" {
			flag = "--param=" + flag
		}
		isOfCode := cflags.OfCode([]string{flag}) != nil && !writesFile.MatchString(flag) &&
			!strings.HasPrefix(flag, "-frandom-seed") && !strings.HasPrefix(flag, "-std=")
		if isOfCode || cflags.IsLevel(flag) || strings.HasPrefix(flag, "--param=") {
			options = append(options, flag)
		}
	}
	return options
}

var instruments = regexp.MustCompile(`^(-fsanitize=|--coverage$|-fprofile-(arcs|generate|use)|-fauto-profile)`)

// CheckTunable returns an error for a command that is to stay as it is. Code without optimisation may rely on that, as
// a delay loop does, and no guard would see a lost check of a sanitizer.
func CheckTunable(command cflags.Command) error {
	if i := slices.IndexFunc(command.Flags, instruments.MatchString); i >= 0 {
		return fmt.Errorf("its command has %s, whose work other flags could lose", command.Flags[i])
	}
	_, level, _ := cflags.Clean(command.Flags) // Any fault is the compiler's to report.
	if level == "" || level == "-O0" {
		return errors.New("its command does not optimise, and attune leaves it so; build with the level that you ship, such as -Os")
	}
	return nil
}

// terminalCode matches those for colours and links.
var terminalCode = regexp.MustCompile("\x1b(\\[[0-9;]*[mK]|\\]8;;[^\a\x1b]*(\a|\x1b\\\\))")

// warningOption matches the end of a warning of the compiler's, and not the linker's.
var warningOption = regexp.MustCompile(`(?m)\[-W[\w=+-]+\]$`)

// Warnings counts those among some diagnostics, by their options.
func Warnings(diagnostics string) map[string]int {
	counts := map[string]int{}
	for _, option := range warningOption.FindAllString(terminalCode.ReplaceAllString(diagnostics, ""), -1) {
		counts[option]++
	}
	return counts
}
