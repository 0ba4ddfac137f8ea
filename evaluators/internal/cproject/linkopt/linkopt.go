// Package linkopt lists the options of linkers that make an image smaller.
package linkopt

import (
	"context"
	"os"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// An Option is a flag for the linker.
type Option struct {
	// Name is the parameter's in a winners file, whose value is [On] or [Off].
	Name string
	Flag string
	// Decided is the text of a flag by which the user has already chosen.
	Decided string
	// Caveat is empty if the option keeps meaning, ABI and hardening. Otherwise it says what the
	// user would give up, and attune only reports what the option saves.
	Caveat string
}

// The values of an option's parameter.
const (
	Off = "off"
	On  = "on"
)

// All lists them. Those without a caveat are only for lld: gold's safe folding is a guess.
var All = []Option{
	{Name: "icf", Flag: "--icf=safe", Decided: "-icf"},
	{Name: "merge-string-tails", Flag: "-O2", Decided: "-Wl,-O"},
	{
		Name: "pack-relocations", Flag: "-zpack-relative-relocs", Decided: "pack-",
		Caveat: "the program then needs glibc 2.36 or later",
	},
}

// Flags returns the compiler's flags for the options that some parameters turn on.
func Flags(params map[string]core.Value) (flags []string) {
	for _, option := range All {
		if option.Caveat == "" && params[option.Name].Name == On {
			flags = append(flags, "-Wl,"+option.Flag)
		}
	}
	return flags
}

// IsLLD reports whether a link in a folder uses that linker.
func IsLLD(ctx context.Context, dir string, link cflags.Command) bool {
	version, _ := cproject.Output(ctx, dir, link.LinkTo(os.DevNull).With("-Wl,--version").Words()...)
	return strings.Contains(version, "LLD ")
}
