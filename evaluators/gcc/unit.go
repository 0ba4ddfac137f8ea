package gcc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	// Object is the base name of its output, by which a linker script or an archive may know it.
	Object string
}

// A link takes the objects of a unit's compiles. Its command may have sources too.
type link struct {
	Dir     string
	Command cflags.Command
	// Objects gives, for each input that a compile makes, the index of that. Archives has those of the
	// compiles that make the members of an input.
	Objects  map[string]int
	Archives map[string][]int
	// Archiver is the command that adds members to an archive.
	Archiver []string
}

// build makes a unit with some flags in an empty folder, and returns the path of its object or its image.
func (u *unit) build(ctx context.Context, flags []string, folder string) (code *gnu.Code, path string, err error) {
	flags = slices.Concat(flags, gnu.Describing)
	var diagnostics strings.Builder
	objects := make([]string, len(u.Compiles))
	for i, c := range u.Compiles {
		objects[i] = filepath.Join(folder, strconv.Itoa(i), c.Object)
		if err := os.Mkdir(filepath.Dir(objects[i]), 0o777); err != nil {
			return nil, "", err
		}
		said, err := gnu.CompileAside(ctx, c.Dir, c.Command, c.Source, flags, objects[i])
		if err != nil {
			return nil, "", err
		}
		diagnostics.WriteString(said)
		path = objects[i]
	}
	if u.Link != nil {
		path = filepath.Join(folder, "image")
		said, err := u.Link.run(ctx, objects, flags, path)
		if err != nil {
			return nil, "", err
		}
		diagnostics.WriteString(said)
	}
	code, err = gnu.Read(path, folder, diagnostics.String())
	return code, path, err
}

// run returns the diagnostics.
func (l *link) run(ctx context.Context, objects, flags []string, output string) (string, error) {
	inputs := map[string]string{}
	for input, i := range l.Objects {
		inputs[input] = objects[i]
	}
	for input, members := range l.Archives {
		inputs[input] = filepath.Join(filepath.Dir(objects[members[0]]), filepath.Base(input))
		archive := slices.Concat(l.Archiver, []string{inputs[input]})
		for _, i := range members {
			archive = append(archive, objects[i])
		}
		if err := cproject.CopyFile(input, inputs[input]); err != nil {
			return "", err
		}
		if _, err := cproject.Output(ctx, l.Dir, archive...); err != nil {
			return "", err
		}
	}
	command := l.Command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		if path, isMade := inputs[a.Words[0]]; isMade && a.IsInput {
			a = cflags.Input(path)
		}
		return []cflags.Argument{a}
	})
	return gnu.LinkAside(ctx, l.Dir, command, flags, output)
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

func (u *unit) dir() string {
	if len(u.Compiles) > 0 {
		return u.Compiles[0].Dir
	}
	return u.Link.Dir
}

// prepare builds the baseline in an empty folder, and asks gcc for the space. It returns the baseline's path.
func (u *unit) prepare(ctx context.Context, folder string, isForSize bool) (path string, err error) {
	u.GCC, err = gnu.Identify(ctx, u.dir(), u.commands()[0].Compiler)
	if err != nil {
		return "", err
	}
	if err := gnu.CheckTunable(u.commands()[0]); err != nil {
		return "", err
	}
	started := time.Now()
	code, path, err := u.build(ctx, nil, folder)
	if err != nil {
		return "", err
	}
	u.Took = time.Since(started)
	u.Guards = gnu.NewGuards(code)
	u.Space, err = gnu.Space(ctx, u.dir(), u.commands(), isForSize)
	if err != nil {
		return "", err
	}
	u.Fingerprint, err = u.fingerprint(ctx)
	return path, err
}

// fingerprint covers the preprocessed sources, since flags may bring out code that the baseline drops.
func (u *unit) fingerprint(ctx context.Context) (core.Hash, error) {
	texts := []string{u.GCC, u.Guards.Own.Hash.String()}
	compiles := slices.Clone(u.Compiles)
	if l := u.Link; l != nil {
		for _, source := range l.Command.Sources() {
			compiles = append(compiles, compile{Dir: l.Dir, Command: l.Command, Source: source})
		}
		texts = append(texts, l.Command.Flags...)
	}
	for _, c := range compiles {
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
