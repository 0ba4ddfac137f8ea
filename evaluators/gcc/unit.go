package gcc

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// A unit is a target: all that is built with one set of flags. That is one source, or a whole program.
type unit struct {
	Name string
	// GCC is as [gnu.Identify] says.
	GCC      string
	Compiles []compile
	// Link is nil for one source.
	Link *link

	Space       core.SpaceDef
	Guards      *gnu.Guards
	Fingerprint core.Hash
	// Took is the time of the baseline's build.
	Took time.Duration
	// Expected is nil unless the program is run.
	Expected *cproject.Expectation
}

// A compile is that of one source.
type compile struct {
	Dir     string
	Command cflags.Command
	// Source is as the command names it, and Path is absolute.
	Source, Path string
	// Name is its path in a winners file, and in the name of its part.
	Name string
	// Object is the base name of its output, by which a linker script or an archive may know it.
	Object string
}

// commands returns all that get the unit's flags.
func (u *unit) commands() (commands []cflags.Command) {
	for _, c := range u.Compiles {
		commands = append(commands, c.Command)
	}
	if u.Link != nil {
		commands = append(commands, u.Link.Command)
	}
	return commands
}

// allCompiles has those that the link makes too.
func (u *unit) allCompiles() []compile {
	compiles := slices.Clone(u.Compiles)
	if l := u.Link; l != nil {
		for _, source := range l.Command.Sources() {
			compiles = append(compiles, compile{Dir: l.Dir, Command: l.Command, Source: source})
		}
	}
	return compiles
}

func (u *unit) dir() string {
	if len(u.Compiles) > 0 {
		return u.Compiles[0].Dir
	}
	return u.Link.Dir
}

// prepare builds the baseline in an empty workspace, and asks gcc for the space. It returns the baseline's path.
func (u *unit) prepare(ctx context.Context, w *workspace, isForSize bool) (path string, err error) {
	u.GCC, err = gnu.Identify(ctx, u.dir(), u.commands()[0].Compiler)
	if err != nil {
		return "", err
	}
	if err := gnu.CheckTunable(u.commands()[0]); err != nil {
		return "", err
	}
	if u.Link != nil {
		if err := u.Link.checkNames(); err != nil {
			return "", err
		}
	}
	started := time.Now()
	code, path, err := w.build(ctx, u, gnu.Tuning{})
	if err != nil {
		return "", err
	}
	u.Took = time.Since(started)
	u.Guards = gnu.NewGuards(code)
	u.Space, err = gnu.Space(ctx, u.dir(), u.commands(), isForSize)
	if err != nil {
		return "", err
	}
	if isForSize {
		u.offerParts(ctx, w.folder)
	}
	u.Fingerprint, err = u.fingerprint(ctx)
	return path, err
}

// fingerprint covers the preprocessed sources, since flags may bring out code that the baseline drops.
func (u *unit) fingerprint(ctx context.Context) (core.Hash, error) {
	texts := []string{u.GCC, u.Guards.Own.Hash.String()}
	if u.Link != nil {
		texts = append(texts, u.Link.Command.Flags...)
	}
	for _, c := range u.allCompiles() {
		flags := gnu.WithoutOwnFiles(c.Command).Flags
		// The level decides macros such as __OPTIMIZE_SIZE__.
		for _, level := range []string{"-Os", "-O2"} {
			text, err := cproject.Output(ctx, c.Dir, slices.Concat(c.Command.Compiler, flags, []string{level, "-E", "-P", "-w", c.Source})...)
			if err != nil {
				text = err.Error() // So will a trial at that level.
			}
			texts = append(texts, core.HashOf(text, fmt.Sprint(flags)).String())
		}
	}
	return core.HashOf(texts...), ctx.Err()
}
